package dev.slipway.chaos.work;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.chaos.evidence.Tape;
import dev.slipway.chaos.site.Broker;
import dev.slipway.chaos.site.Patience;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Documents;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Counts a version up in an inline Application, through one of the gateway's doors. */
record Notes(User user, Door door) implements Chore {
  /** Several in a row, so that some are overtaken before they are applied. */
  private static final int VERSIONS_IN_A_ROUND = 2;

  enum Door {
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
    InCluster.awaitVersion(user, name(), last);
    InCluster.awaitConfigMaps(user, name(), List.of("note", "page-" + last));
  }

  private void write(int version) {
    user.journal()
        .add(
            new Entry.Withdrawn(
                ApplyRef.of("ConfigMap", null, name(), "page-" + (version - 1)), Instant.now()));
    JsonNode resource = Documents.read(application(version)).get(0).content();
    if (door == Door.REST) {
      user.change(key(), spec -> spec.set("source", resource.at("/spec/source")));
    } else {
      publish(CloudEvent.of("/chaos", EventTypes.SPEC_APPLY, null, version, resource));
    }
  }

  /** Sends the event again and again until it is answered, as the manual tells a publisher to. */
  private void publish(CloudEvent event) {
    Broker broker = user.site().broker();
    CloudEvent reply =
        Patience.untilPresent(
            "the reply to version " + event.sequence(),
            () -> {
              broker.send(List.of(TopicRecord.of(Tape.NAMES.spec(), key(), event)));
              return broker.read(List.of(Tape.NAMES.specReplies())).stream()
                  .flatMap(record -> record.event().stream())
                  .filter(each -> event.id().equals(each.correlationid()))
                  .findFirst();
            });
    user.note(reply.dataAs(EventTypes.SPEC_ACCEPTED, Accepted.class));
  }

  private String application(int version) {
    return User.template("notes.yaml", Map.of("NAME", name(), "VERSION", version));
  }

  private ResourceKey key() {
    return User.key(Kinds.APPLICATION, name());
  }

  private String name() {
    return door == Door.REST ? "rest-notes" : "kafka-notes";
  }
}
