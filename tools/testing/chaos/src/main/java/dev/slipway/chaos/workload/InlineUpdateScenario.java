package dev.slipway.chaos.workload;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.chaos.evidence.TopicRecorder;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.chaos.site.SiteKafka;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import java.util.Map;

/** Increments a version in an inline Application, over REST or Kafka. */
record InlineUpdateScenario(ChaosUser user, Api api) implements UserScenario {
  /** Several in a row, so that some are overtaken before they are applied. */
  private static final int VERSIONS_IN_A_ROUND = 2;

  enum Api {
    REST,
    KAFKA
  }

  @Override
  public void begin() {
    user.apply(application(0));
  }

  @Override
  public void round(int number) {
    int last = number * VERSIONS_IN_A_ROUND;
    for (int version = last - VERSIONS_IN_A_ROUND + 1; version <= last; version++) {
      write(version);
    }
    user.awaitReady(key());
    ClusterAwait.awaitVersion(user, name(), last);
    ClusterAwait.awaitConfigMaps(user, name(), List.of("note", "page-" + last));
  }

  private void write(int version) {
    user.withdraw(name(), "page-" + (version - 1));
    JsonNode resource = Documents.read(application(version)).get(0).content();
    if (api == Api.REST) {
      user.change(key(), spec -> spec.set("source", resource.at("/spec/source")));
    } else {
      publish(CloudEvent.of("/chaos", EventTypes.SPEC_APPLY, null, version, resource));
    }
  }

  /** Sends the event again and again until it is answered, as the manual tells a publisher to. */
  private void publish(CloudEvent event) {
    SiteKafka broker = user.site().broker();
    CloudEvent reply =
        Eventually.untilPresent(
            "the reply to version " + event.sequence(),
            () -> {
              broker.send(List.of(TopicRecord.of(TopicRecorder.NAMES.spec(), key(), event)));
              return broker.read(List.of(TopicRecorder.NAMES.specReplies())).stream()
                  .flatMap(record -> record.event().stream())
                  .filter(each -> event.id().equals(each.correlationid()))
                  .findFirst();
            });
    user.note(reply.dataAs(EventTypes.SPEC_ACCEPTED, Accepted.class));
  }

  private String application(int version) {
    return ChaosUser.template("notes.yaml", Map.of("NAME", name(), "VERSION", version));
  }

  private ResourceKey key() {
    return ChaosUser.key(Kinds.APPLICATION, name());
  }

  private String name() {
    return api == Api.REST ? "rest-notes" : "kafka-notes";
  }
}
