package dev.slipway.model.schema;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.DeadLetter;
import dev.slipway.model.event.DeleteRequest;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Topics;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.TypeSchema.Member;

/** The public topics as an AsyncAPI 3.0 document. Its operations are those of Slipway. */
public final class AsyncApi {
  private static final String KEY = "Kind/namespace/name";

  private final ObjectNode document = Json.object().put("asyncapi", "3.0.0");

  private AsyncApi() {}

  public static ObjectNode of(Topics topics) {
    return new AsyncApi().describe(topics);
  }

  private ObjectNode describe(Topics topics) {
    document
        .putObject("info")
        .put("title", "Slipway")
        .put("version", "v1")
        .put(
            "description",
            "Publish specs, and follow them to Ready. The key of a record is " + KEY + ".");
    document.put("defaultContentType", CloudEvent.CONTENT_TYPE);
    document.withObject("/components/schemas").set("Manifest", Schemas.manifest());
    ObjectNode manifests = Schemas.oneOrMany(Schemas.component("Manifest"));

    channel(
        "spec",
        topics.spec(),
        "receive",
        "Requests. Besides these structured events, it takes binary ones, data as YAML text, and bare resources. A team's own topic, named as this one with a dot and a name after it, takes the same.");
    request("apply", EventTypes.SPEC_APPLY, manifests);
    request(
        "delete",
        EventTypes.SPEC_DELETE,
        JsonSchemaWriter.INPUT.write(TypeSchema.of(DeleteRequest.class)));
    request(
        "action",
        EventTypes.SPEC_ACTION,
        JsonSchemaWriter.INPUT.write(TypeSchema.of(ActionRequest.class)));

    channel("replies", topics.specReplies(), "send", "One reply to each request.");
    reply("accepted", EventTypes.SPEC_ACCEPTED, Accepted.class);
    reply("rejected", EventTypes.SPEC_REJECTED, Problem.class);
    document.withObject("/operations/spec/reply/channel").put("$ref", "#/channels/replies");

    channel(
        "desiredState",
        topics.desiredState(),
        "send",
        "Each stored resource. Compacted; a null value says that it is gone.");
    event(
        "desiredState",
        "desired",
        EventTypes.DESIRED,
        Schemas.byKind(
            Kinds.ALL, kind -> JsonSchemaWriter.OUTPUT.write(KindSchemas.desired(kind))));
    channel(
        "status",
        topics.status(),
        "send",
        "Each resource's status. Compacted; a null value says that it is gone.");
    event(
        "status",
        "status",
        EventTypes.STATUS,
        Schemas.byKind(
            Kinds.ALL, kind -> JsonSchemaWriter.OUTPUT.write(KindSchemas.statusUpdate(kind))));
    channel(
        "applyResults",
        topics.applyResults(),
        "send",
        "What each run did to each item of its plan.");
    event("applyResults", "applyResult", EventTypes.APPLY_RESULT, written(ApplyResult.class));
    channel("deadLetter", topics.deadLetter(), "send", "Records that could not be read.");
    event("deadLetter", "deadLetter", EventTypes.DEAD_LETTER, written(DeadLetter.class));
    return document;
  }

  private void channel(String id, String topic, String action, String description) {
    document.withObject("/channels/" + id).put("address", topic).put("description", description);
    document
        .withObject("/operations/" + id)
        .put("action", action)
        .putObject("channel")
        .put("$ref", "#/channels/" + id);
  }

  private void request(String name, String type, ObjectNode data) {
    // An event may have extension attributes, so its envelope is open although it is input.
    event("spec", name, type, data)
        .putObject("correlationId")
        .put("location", "$message.payload#/id");
  }

  private void reply(String name, String type, Class<?> data) {
    event("replies", name, type, written(data))
        .putObject("correlationId")
        .put("location", "$message.payload#/correlationid");
  }

  private ObjectNode event(String channel, String name, String type, ObjectNode data) {
    ObjectNode payload =
        JsonSchemaWriter.OUTPUT.write(
            TypeSchema.of(CloudEvent.class)
                .with("specversion", TypeSchema.constant(CloudEvent.SPEC_VERSION))
                .with("type", Member.required(TypeSchema.constant(type), "")));
    payload.withObjectProperty("properties").set("data", data);
    ObjectNode message =
        document.withObject("/channels/" + channel + "/messages/" + name).put("name", type);
    return message.set("payload", payload);
  }

  private static ObjectNode written(Class<?> type) {
    return JsonSchemaWriter.OUTPUT.write(TypeSchema.of(type));
  }
}
