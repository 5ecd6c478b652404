package dev.slipway.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.chaos.check.Promise;
import dev.slipway.chaos.evidence.Evidence;
import dev.slipway.chaos.evidence.RackEvent;
import dev.slipway.chaos.evidence.Tape;
import dev.slipway.chaos.site.Patience;
import dev.slipway.chaos.site.Site;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.chaos.work.Entry;
import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Breaks each promise in Slipway's name, on the real topics and API servers of a trial that is
 * over. A checker that misses one of these proves nothing by finding no others.
 */
record Plants(Site site, Evidence evidence) {

  /** Returns, for each breach, words that the checker's findings must have. */
  List<String> plant(Promise promise) {
    return switch (promise) {
      case EVERY_OBJECT_IS_ACCOUNTED_FOR -> {
        forge(
            Tape.NAMES.applyResults(),
            "Application/default/files",
            result -> result.has("revision"),
            result ->
                result.put("id", "planted").remove(List.of("applied", "notAttempted", "failed")));
        yield List.of("result planted");
      }
      case ABSENCE_DELETES_NOTHING -> List.of(deleteAsSlipway("rest-notes", "note"));
      case ONLY_WHAT_IS_OWNED_IS_PRUNED ->
          List.of(deleteAsSlipway("files", "stranger"), wipeAVolume());
      case HOSTS_AND_ETCD_ARE_SAFE -> List.of(giveAway("host-2"));
      case NO_DATA_IS_NOT_A_PASS -> {
        forge(
            Tape.NAMES.status(),
            "Rollout/default/blind",
            update -> update.at("/status").has("wanted"),
            update -> update.withObject("/status/wanted").put("step", 2));
        yield List.of("Rollout/default/blind");
      }
      case ANY_PROCESS_MAY_DIE -> {
        forge(
            Tape.NAMES.desiredState(),
            "Application/default/kafka-notes",
            desired -> true,
            desired -> desired.withObject("/metadata").put("generation", 0));
        yield List.of("kafka-notes went back");
      }
      case SECRETS_STAY_IN_SECRETS -> {
        Entry.Confided secret = evidence.journal().all(Entry.Confided.class).get(0);
        site.broker()
            .send(
                List.of(
                    new TopicRecord(Tape.NAMES.deadLetter(), "planted", Map.of(), secret.value())));
        yield List.of(secret.what() + " is in the topic");
      }
      case NOTHING_WAITS_IN_SILENCE -> {
        forge(
            Tape.NAMES.status(),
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
    try (KubernetesClient cluster = Site.client(site.workloadKubeconfig(), "slipway")) {
      cluster.configMaps().inNamespace(namespace).withName(name).delete();
    }
    return namespace + "/" + name;
  }

  private String giveAway(String host) {
    patchAsSlipway(host, "{\"spec\": {\"consumerRef\": {\"name\": \"planted\"}}}");
    return host + " went from";
  }

  /** Has Metal3 clean the host that holds the volume. Slipway may put the image back first. */
  private String wipeAVolume() {
    List<Entry.VolumeBound> volumes = evidence.journal().all(Entry.VolumeBound.class);
    String host = volumes.get(volumes.size() - 1).host();
    Instant planted = Instant.now();
    Patience.until(
        host + " to be wiped",
        () -> {
          patchAsSlipway(host, "{\"spec\": {\"image\": null}}");
          return RackEvent.recordOf(site).stream()
              .anyMatch(event -> event.erases(host) && event.time().isAfter(planted));
        });
    return host + " was wiped";
  }

  private void patchAsSlipway(String host, String patch) {
    try (KubernetesClient management = Site.client(site.managementKubeconfig(), "slipway")) {
      management
          .genericKubernetesResources("metal3.io/v1alpha1", "BareMetalHost")
          .inNamespace("default")
          .withName(host)
          .patch(PatchContext.of(PatchType.JSON_MERGE), patch);
    }
  }
}
