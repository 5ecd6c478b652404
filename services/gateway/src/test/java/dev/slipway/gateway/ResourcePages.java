package dev.slipway.gateway;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.model.Action;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testkit.Console;
import dev.slipway.testkit.KafkaTestClient;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** What tests of resources' pages share. They play the reconciler and the other services. */
abstract class ResourcePages extends ConsoleInBrowser {
  static final Instant EARLIER = Instant.parse("2026-01-01T10:00:00Z");

  @Inject PreviewChannel previews;
  @Inject ReadModel stored;

  volatile ObjectReport objects = new ObjectReport(List.of(), 0, null);
  volatile String diff = "+first";

  @BeforeEach
  void answerQuestions() {
    previews.onQuestion(
        (id, question) -> {
          Desired asked = question.resources().get(0);
          if (asked.metadata().namespace().equals(namespace)) {
            var change =
                new Preview.Change(
                    ApplyRef.of("ConfigMap", "shop/settings"), Preview.Impact.UPDATE, null, diff);
            previews.answer(
                "/test", id, new Preview(asked.key().toString(), List.of(change), null, objects));
          }
        });
  }

  /** Signs in and opens a resource's page, which then polls five times as often as usual. */
  Console open(String role, String resource) {
    Console console = signInAs(role);
    console.page.addInitScript(
        "{ const later = setTimeout; setTimeout = (work, ms) => later(work, ms / 5); }");
    console.open(pageOf(resource));
    return console;
  }

  Resource shop() {
    apply(application("shop", "deploy"));
    return resource("applications/shop");
  }

  /** A status of the first generation, which is Ready if it has no cause. */
  static Status status(
      String phase,
      String cause,
      String details,
      HeldPlan held,
      Action.Acknowledgement... answers) {
    Condition ready =
        cause == null
            ? new Condition(
                Condition.READY, Condition.Truth.TRUE, "Ready", "All is well", null, EARLIER)
            : new Condition(
                Condition.READY, Condition.Truth.FALSE, phase, cause, "Mend the cause.", EARLIER);
    return new Status(1, phase, List.of(ready), held, List.of(answers), yaml(details));
  }

  /** The one action that a button has stored. */
  Action awaitAction(Resource resource) {
    return await()
        .atMost(KafkaTestClient.PATIENCE)
        .pollDelay(Duration.ZERO)
        .until(() -> stored.stored(resource.key()).actions(), actions -> actions.size() == 1)
        .get(0);
  }

  /** Creates a resource as a service does. The owner may be null. */
  Resource child(String kind, String name, String spec, Resource owner) {
    ObjectNode request = yaml(document(kind, name, spec));
    if (owner != null) {
      request
          .withObject("/metadata")
          .putArray("ownerReferences")
          .addObject()
          .put("kind", owner.kind())
          .put("name", owner.metadata().name())
          .put("uid", owner.metadata().uid());
    }
    broker.send(
        TOPICS.childSpec(),
        namespace,
        Json.text(CloudEvent.of("/test", EventTypes.SPEC_APPLY, null, next(), request)));
    String path = Kinds.named(kind).orElseThrow().plural() + "/" + name;
    await().atMost(KafkaTestClient.PATIENCE).until(() -> get(path).status() == 200);
    return resource(path);
  }

  static ObjectNode yaml(String text) {
    return (ObjectNode) Documents.read(text).get(0).content();
  }
}
