package dev.slipway.chaos.check;

import static dev.slipway.chaos.check.Promise.ABSENCE_DELETES_NOTHING;
import static dev.slipway.chaos.check.Promise.ANY_PROCESS_MAY_DIE;
import static dev.slipway.chaos.check.Promise.EVERY_OBJECT_IS_ACCOUNTED_FOR;
import static dev.slipway.chaos.check.Promise.HOSTS_AND_ETCD_ARE_SAFE;
import static dev.slipway.chaos.check.Promise.NO_DATA_IS_NOT_A_PASS;
import static dev.slipway.chaos.check.Promise.ONLY_WHAT_IS_OWNED_IS_PRUNED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.chaos.evidence.ApiCall;
import dev.slipway.chaos.evidence.SimulatorEvent;
import dev.slipway.chaos.evidence.TopicRecorder;
import dev.slipway.chaos.evidence.TrialEvidence;
import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.evidence.UserJournal;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.yaml.Documents;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The breaches that a trial does not plant by itself, each beside what is allowed. */
class PromiseTest {
  private static final ApplyRef PAGE = ApplyRef.of("ConfigMap", "shop/page");

  private final UserJournal journal = new UserJournal();
  private final List<TopicRecord> records = new ArrayList<>();
  private final List<ApiCall> calls = new ArrayList<>();
  private final List<SimulatorEvent> rack = new ArrayList<>();

  @Test
  void aResultMayNotClaimMoreCreationsThanThereWere() {
    String result =
        "{id: %s, subject: Application/default/shop, applied: [{kind: ConfigMap, name: shop/page, action: created}]}";
    call(1, "patch", "configmaps", "page", 201, "{}");
    call(2, "patch", "configmaps", "page", 200, "{}");
    publish(TopicRecorder.NAMES.applyResults(), result.formatted("first"));
    assertThat(breaches(EVERY_OBJECT_IS_ACCOUNTED_FOR))
        .noneMatch(breach -> breach.contains("page"));

    publish(TopicRecorder.NAMES.applyResults(), result.formatted("second"));

    assertThat(breaches(EVERY_OBJECT_IS_ACCOUNTED_FOR))
        .anyMatch(breach -> breach.contains("page is said to be created 2 times"));
  }

  @Test
  void anObjectMayGoOnlyAfterItWasWithdrawn() {
    journal.add(new UserEvent.Withdrawn(PAGE, at(5)));
    call(6, "delete", "configmaps", "page", 200, "{}");
    assertThat(breaches(ABSENCE_DELETES_NOTHING)).isEmpty();

    call(4, "delete", "configmaps", "page", 200, "{}");

    assertThat(breaches(ABSENCE_DELETES_NOTHING)).singleElement().asString().contains("shop/page");
  }

  @Test
  void aHostMayBeWipedOnlyWhileItsMachineIsBeingDeleted() {
    bind(1, "host-3", "edge-cp-3");
    journal.add(
        new UserEvent.Deleted(new ResourceKey("Machine", "default", "edge-cp-3"), at(10), at(20)));
    rack.add(new SimulatorEvent("wipe", "host-3", at(15), "cleaning"));
    assertThat(breaches(ABSENCE_DELETES_NOTHING)).isEmpty();

    rack.add(new SimulatorEvent("wipe", "host-3", at(30), "cleaning"));

    assertThat(breaches(ABSENCE_DELETES_NOTHING))
        .singleElement()
        .asString()
        .contains("host-3 was wiped");
  }

  @Test
  void aPoolMayNotLoseMoreMembersThanItWasToldTo() {
    bind(1, "host-4", "edge-worker-1");
    bind(2, "host-5", "edge-worker-2");
    journal.add(new UserEvent.MemberMayGo(at(10)));
    rack.add(new SimulatorEvent("wipe", "host-5", at(11), "reset"));
    rack.add(new SimulatorEvent("wipe", "host-5", at(12), "cleaning"));
    assertThat(breaches(ABSENCE_DELETES_NOTHING)).isEmpty();

    rack.add(new SimulatorEvent("wipe", "host-4", at(13), "cleaning"));

    assertThat(breaches(ABSENCE_DELETES_NOTHING)).singleElement().asString().contains("host-4");
  }

  @Test
  void aHostMayNotBeWipedWhileItsNodeHoldsAVolume() {
    journal.add(new UserEvent.VolumeBound("orders", "host-4", at(10)));
    journal.add(new UserEvent.VolumeDeleted("orders", at(20)));
    rack.add(new SimulatorEvent("wipe", "host-4", at(5), "cleaning"));
    rack.add(new SimulatorEvent("reboot", "host-4", at(15), "power cycle"));
    rack.add(new SimulatorEvent("wipe", "host-5", at(15), "cleaning"));
    rack.add(new SimulatorEvent("wipe", "host-4", at(25), "cleaning"));
    assertThat(breaches(ONLY_WHAT_IS_OWNED_IS_PRUNED)).isEmpty();

    rack.add(new SimulatorEvent("wipe", "host-4", at(15), "reset"));

    assertThat(breaches(ONLY_WHAT_IS_OWNED_IS_PRUNED))
        .singleElement()
        .asString()
        .contains("host-4 was wiped", "orders");
  }

  @Test
  void aHeldPruneMayNotHappen() {
    call(1, "patch", "configmaps", "page", 201, "{}");
    call(2, "delete", "configmaps", "page", 200, "{}");
    assertThat(breaches(ONLY_WHAT_IS_OWNED_IS_PRUNED)).isEmpty();

    journal.add(new UserEvent.PruneHeld(PAGE));

    assertThat(breaches(ONLY_WHAT_IS_OWNED_IS_PRUNED))
        .singleElement()
        .asString()
        .contains("no approval");
  }

  @Test
  void aClaimHoldsOneHostAndEtcdIsFoundedOnceAndKeepsItsQuorum() {
    rack.add(new SimulatorEvent("bootstrap", "host-1", at(1), ""));
    bind(1, "host-1", "edge-cp-1");
    bind(2, "host-1", "");
    bind(3, "host-2", "edge-cp-1");
    assertThat(breaches(HOSTS_AND_ETCD_ARE_SAFE)).isEmpty();

    bind(4, "host-3", "edge-cp-1");
    rack.add(new SimulatorEvent("bootstrap", "host-2", at(5), ""));
    rack.add(new SimulatorEvent("quorum-lost", "host-2", at(6), ""));

    assertThat(String.join("\n", breaches(HOSTS_AND_ETCD_ARE_SAFE)))
        .contains("host-3 beside another host", "bootstrapped 2 times", "lost its quorum");
  }

  @Test
  void anUnprovenImageMayRunOnlyAsACanary() {
    journal.add(new UserEvent.Unproven("web:2"));
    call(1, "patch", "deployments", "web-canary-1", 201, "{containers: [{image: 'web:2'}]}");
    assertThat(breaches(NO_DATA_IS_NOT_A_PASS)).isEmpty();

    call(2, "patch", "deployments", "web", 200, "{containers: [{image: 'web:2'}]}");

    assertThat(breaches(NO_DATA_IS_NOT_A_PASS))
        .containsExactly("deployments/shop/web was given web:2");
  }

  @Test
  void anAcceptedWriteMayNotBeLostOrOverwritten() {
    var write =
        new Accepted.Item(
            "Application", "default", "shop", "uid", 2L, Accepted.Effect.UPDATED, null);
    journal.add(new UserEvent.Stored(write));
    journal.add(new UserEvent.Stored(write));

    assertThat(String.join("\n", breaches(ANY_PROCESS_MAY_DIE))).contains("is lost", "two writes");
  }

  @Test
  void neitherAStatusNorAnObjectMayGoBack() {
    String status =
        "{kind: Application, namespace: default, name: shop, uid: a, status: {phase: Synced, observedGeneration: %d}}";
    publish(TopicRecorder.NAMES.status(), status.formatted(2));
    call(1, "patch", "configmaps", "page", 200, "{data: {version: '2'}}");
    call(2, "patch", "configmaps", "page", 409, "{data: {version: '1'}}");
    assertThat(breaches(ANY_PROCESS_MAY_DIE)).isEmpty();

    publish(TopicRecorder.NAMES.status(), status.formatted(1));
    call(3, "patch", "configmaps", "page", 200, "{data: {version: '1'}}");

    assertThat(String.join("\n", breaches(ANY_PROCESS_MAY_DIE)))
        .contains("went back to generation 1", "set back to version 1");
  }

  private List<String> breaches(Promise promise) {
    List<ApiCall> hosts =
        calls.stream().filter(call -> call.resource().equals("baremetalhosts")).toList();
    return promise.breaches(
        new TrialEvidence(
            journal,
            records,
            hosts,
            calls.stream().filter(call -> !hosts.contains(call)).toList(),
            rack,
            List.of(),
            List.of()));
  }

  private void publish(String topic, String data) {
    records.add(
        TopicRecord.of(
            topic, "key", CloudEvent.of("/test", "test", null, records.size(), yaml(data))));
  }

  private void call(int second, String verb, String resource, String name, int code, String body) {
    calls.add(
        new ApiCall(
            at(second), "slipway", verb, resource, "shop", name, code, yaml(body), yaml(body)));
  }

  private void bind(int second, String host, String claim) {
    String after =
        "{kind: BareMetalHost, metadata: {resourceVersion: '%d'}, spec: {consumerRef: {name: '%s'}}}";
    call(second, "patch", "baremetalhosts", host, 200, after.formatted(second, claim));
  }

  private static JsonNode yaml(String text) {
    return Documents.read("value: " + text).get(0).content().path("value");
  }

  private static Instant at(int second) {
    return Instant.ofEpochSecond(second);
  }
}
