package dev.slipway.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.chaos.check.Promise;
import dev.slipway.chaos.evidence.SimulatorEvent;
import dev.slipway.chaos.evidence.TopicRecorder;
import dev.slipway.chaos.evidence.TrialEvidence;
import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Tests the checks themselves. After a clean trial, it violates each promise while posing as
 * Slipway, and the checks must notice.
 */
record PlantedViolations(ChaosSite site, TrialEvidence evidence) {

  /** Returns a text for each violation, which the check's findings must contain. */
  List<String> plant(Promise promise) {
    return switch (promise) {
      case EVERY_OBJECT_IS_ACCOUNTED_FOR -> {
        forge(
            TopicRecorder.NAMES.applyResults(),
            "Application/default/files",
            result -> result.has("revision"),
            result ->
                result.put("id", "planted").remove(List.of("applied", "notAttempted", "failed")));
        yield List.of("result planted");
      }
      case ABSENCE_DELETES_NOTHING -> List.of(deleteAsSlipway("rest-notes", "note"));
      case ONLY_WHAT_IS_OWNED_IS_PRUNED ->
          List.of(deleteAsSlipway("files", "stranger"), wipeAVolume());
      case HOSTS_AND_ETCD_ARE_SAFE -> List.of(reassignHost("host-2"));
      case NO_DATA_IS_NOT_A_PASS -> {
        forge(
            TopicRecorder.NAMES.status(),
            "Rollout/default/blind",
            update -> update.at("/status").has("wanted"),
            update -> update.withObject("/status/wanted").put("step", 2));
        yield List.of("Rollout/default/blind");
      }
      case ANY_PROCESS_MAY_DIE -> {
        forge(
            TopicRecorder.NAMES.desiredState(),
            "Application/default/kafka-notes",
            desired -> true,
            desired -> desired.withObject("/metadata").put("generation", 0));
        yield List.of("kafka-notes went back");
      }
      case SECRETS_STAY_IN_SECRETS -> {
        UserEvent.SecretValue secret = evidence.journal().all(UserEvent.SecretValue.class).get(0);
        site.broker()
            .send(
                List.of(
                    new TopicRecord(
                        TopicRecorder.NAMES.deadLetter(), "planted", Map.of(), secret.value())));
        yield List.of(secret.what() + " is in the topic");
      }
      case NOTHING_WAITS_IN_SILENCE -> {
        forge(
            TopicRecorder.NAMES.status(),
            "Machine/default/edge-cp-1",
            update -> update.at("/status/conditions/0").has("advice"),
            update -> update.withObject("/status/conditions/0").remove("advice"));
        yield List.of("edge-cp-1");
      }
    };
  }

  /** Publishes an edited copy of an event, numbered after all others. */
  private void forge(
      String topic, String keyStart, Predicate<JsonNode> fits, Consumer<ObjectNode> edit) {
    List<TopicRecord> records = evidence.inOrder(topic);
    TopicRecord model =
        records.stream()
            .filter(record -> record.key().startsWith(keyStart))
            .filter(record -> record.event().map(CloudEvent::data).filter(fits).isPresent())
            .findFirst()
            .orElseThrow(
                () -> new IllegalStateException("No record of " + keyStart + " can be forged"));
    ObjectNode event = (ObjectNode) Json.tree(model.event().orElseThrow());
    event.put("id", UUID.randomUUID().toString());
    event.put("sequence", String.valueOf(records.get(records.size() - 1).sequence() + 1));
    edit.accept(event.withObjectProperty("data"));
    site.broker().send(List.of(new TopicRecord(topic, model.key(), Map.of(), Json.text(event))));
  }

  private String deleteAsSlipway(String namespace, String name) {
    try (KubernetesClient cluster = ChaosSite.client(site.workloadKubeconfig(), "slipway")) {
      cluster.configMaps().inNamespace(namespace).withName(name).delete();
    }
    return namespace + "/" + name;
  }

  private String reassignHost(String host) {
    site.patchHost("slipway", host, "{\"spec\": {\"consumerRef\": {\"name\": \"planted\"}}}");
    return host + " went from";
  }

  /** Has Metal3 clean the host that holds the volume. Slipway may put the image back first. */
  private String wipeAVolume() {
    List<UserEvent.VolumeBound> volumes = evidence.journal().all(UserEvent.VolumeBound.class);
    String host = volumes.get(volumes.size() - 1).host();
    Instant planted = Instant.now();
    Eventually.until(
        host + " to be wiped",
        () -> {
          site.patchHost("slipway", host, "{\"spec\": {\"image\": null}}");
          return SimulatorEvent.recordOf(site).stream()
              .anyMatch(event -> event.erases(host) && event.time().isAfter(planted));
        });
    return host + " was wiped";
  }
}
