package dev.slipway.compatibility.events;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Desired;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Spec;
import dev.slipway.model.Status;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.DeadLetter;
import dev.slipway.model.event.DeleteRequest;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.event.Topics;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.preview.Question;
import dev.slipway.model.yaml.Document;
import java.util.List;

/**
 * Reads an event into the services' records and writes it again, to find the fields that are lost.
 */
public final class EventRoundTrip {
  private EventRoundTrip() {}

  /** What is missing or changed once the event has been read and written again. */
  public static List<String> losses(RecordedEvent recorded) {
    List<String> losses;
    try {
      CloudEvent event = Json.read(recorded.value(), CloudEvent.class);
      ObjectNode written = (ObjectNode) Json.tree(event);
      losses =
          JsonLosses.between(recorded.value(), written.set("data", data(recorded.topic(), event)));
    } catch (IllegalArgumentException unreadable) {
      losses = List.of("cannot be read: " + unreadable.getMessage());
    }
    return losses.stream().map(loss -> recorded + ": " + loss).toList();
  }

  private static JsonNode data(String topic, CloudEvent event) {
    JsonNode data = event.data();
    return switch (event.type()) {
      case EventTypes.SPEC_APPLY -> admitted(topic, data);
      case EventTypes.SPEC_DELETE -> through(DeleteRequest.class, data);
      case EventTypes.SPEC_ACTION -> through(ActionRequest.class, data);
      case EventTypes.SPEC_ACCEPTED -> through(Accepted.class, data);
      case EventTypes.SPEC_REJECTED -> through(Problem.class, data);
      case EventTypes.DESIRED -> desired(Json.read(data, Desired.class));
      case EventTypes.STATUS -> status(Json.read(data, StatusUpdate.class));
      case EventTypes.APPLY_RESULT -> through(ApplyResult.class, data);
      case EventTypes.DEAD_LETTER -> through(DeadLetter.class, data);
      case EventTypes.QUESTION -> question(Json.read(data, Question.class));
      case EventTypes.ANSWER -> through(Preview.class, data);
      default -> throw new IllegalArgumentException("no reader knows its type");
    };
  }

  private static JsonNode through(Class<?> type, JsonNode data) {
    return Json.tree(Json.read(data, type));
  }

  /** Admission refuses unknown fields, so only the spec has to be compared. */
  private static JsonNode admitted(String topic, JsonNode resource) {
    Channel channel =
        topic.equals(Topics.DEFAULT.childSpec())
            ? Channel.forServices(InputLimits.DEFAULT)
            : Channel.forUsers("default", InputLimits.DEFAULT);
    Validation validation = Validation.of(List.of(Document.of(resource)), channel);
    if (!validation.violations().isEmpty()) {
      throw new IllegalArgumentException(Json.text(validation.violations()));
    }
    ObjectNode written = resource.deepCopy();
    return written.set("spec", Json.tree(validation.manifests().get(0).spec()));
  }

  private static JsonNode desired(Desired desired) {
    Spec spec = kind(desired.kind()).readSpec(desired.spec());
    return Json.tree(desired.with(desired.metadata(), Json.tree(spec)));
  }

  private static JsonNode status(StatusUpdate update) {
    Status status = update.status();
    ObjectNode written = (ObjectNode) Json.tree(update);
    ObjectNode fields = written.withObjectProperty("status");
    // A Status keeps unknown details, so read them through the kind's own record.
    status.details().fieldNames().forEachRemaining(fields::remove);
    status.lastResultId().ifPresent(id -> fields.put(Status.LAST_RESULT_ID, id));
    fields.setAll((ObjectNode) Json.tree(kind(update.kind()).readDetails(status)));
    return written;
  }

  private static JsonNode question(Question question) {
    ObjectNode written = (ObjectNode) Json.tree(question);
    ArrayNode resources = written.putArray("resources");
    question.resources().forEach(resource -> resources.add(desired(resource)));
    return written;
  }

  private static Kind<?, ?> kind(String name) {
    return Kinds.named(name)
        .orElseThrow(() -> new IllegalArgumentException("there is no kind " + name));
  }
}
