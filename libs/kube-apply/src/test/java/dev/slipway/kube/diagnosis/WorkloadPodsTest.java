package dev.slipway.kube.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.kinds.addon.AddonSetValues;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadPodsTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:10:00Z");
  private static final String CRASHING =
      "{phase: Running, containerStatuses: [{name: main, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 3, message: hunter2}}}]}";
  private static final String CRASH = "container main of Pod ns/p keeps crashing, with exit code 3";
  private static final String QUOTA =
      "{reason: FailedCreate, firstTimestamp: '2030-01-01T00:00:00Z', lastTimestamp: '2030-01-01T00:05:00Z', involvedObject: {kind: X, namespace: ns, name: web},"
          + " message: 'Error creating: pods \"web-x7\" is forbidden: exceeded quota: small'}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          state: {waiting: {reason: ErrImagePull}} | the image web:9 cannot be pulled for Pod ns/p
          state: {waiting: {reason: CreateContainerConfigError, message: 'secret "db" not found'}} | container main of Pod ns/p cannot start: secret "db" not found
          state: {waiting: {reason: RunContainerError, message: 'exec: "hunter2": executable file not found'}} | container main of Pod ns/p cannot start: its executable was not found
          state: {terminated: {exitCode: 137, reason: OOMKilled}} | container main of Pod ns/p ran out of memory
          state: {terminated: {exitCode: 2}} | container main of Pod ns/p failed, with exit code 2
          ready: true, restartCount: 1, state: {running: {startedAt: '2030-01-01T00:09:50Z'}}, lastState: {terminated: {exitCode: 2}} | container main of Pod ns/p keeps crashing, with exit code 2
          ready: true, restartCount: 1, state: {running: {startedAt: '2030-01-01T00:09:00Z'}}, lastState: {terminated: {exitCode: 2}} |
          restartCount: 1, state: {running: {startedAt: '2030-01-01T00:09:50Z'}}, lastState: {terminated: {exitCode: 255, reason: Unknown}} |
          state: {waiting: {reason: ContainerCreating}} |
          """)
  void readsAContainerBehindOneThatOnlyStarts(String container, String cause) {
    String status =
        "{containerStatuses: [{name: first, state: {running: {}}}, {name: main, image: 'web:9', %s}]}"
            .formatted(container);

    assertThat(causeOf("StatefulSet", pod("", status))).isEqualTo(Optional.ofNullable(cause));
  }

  @ParameterizedTest
  @CsvSource({"StatefulSet", "DaemonSet", "ReplicaSet", "Job"})
  void everyWorkloadIsToldOfACrashAndOfARefusal(String kind) {
    assertThat(causeOf(kind, pod("", CRASHING))).contains(CRASH);
    assertThat(causeOf(kind, null, QUOTA))
        .contains("X ns/web cannot make its Pods: exceeded quota: small");
  }

  @Test
  void aRefusalEndsWithTheNextPod() {
    JsonNode later = pod("creationTimestamp: '2030-01-01T00:06:00Z',", "{phase: Pending}");
    JsonNode earlier = pod("creationTimestamp: '2030-01-01T00:01:00Z',", "{phase: Pending}");

    assertThat(causeOf("StatefulSet", later, QUOTA)).isEmpty();
    assertThat(causeOf("StatefulSet", earlier, QUOTA)).isPresent();
  }

  @Test
  void podsThatAreOnTheirWayOutDoNotCount() {
    assertThat(causeOf("StatefulSet", pod("deletionTimestamp: now,", CRASHING))).isEmpty();
    assertThat(causeOf("ReplicaSet", pod("", CRASHING.replace("Running", "Failed")))).isEmpty();
    assertThat(causeOf("DaemonSet", pod("labels: {pod-template-generation: '1'},", CRASHING)))
        .isEmpty();
  }

  @Test
  void aStatefulSetsOldPodCountsSinceNothingReplacesIt() {
    assertThat(causeOf("StatefulSet", pod("labels: {controller-revision-hash: old},", CRASHING)))
        .contains(CRASH + "; it has an earlier template, until it is deleted");
  }

  @ParameterizedTest
  @CsvSource({
    "09:58, too little cpu, false",
    "09:50, too little cpu, true",
    "09:50, pod has unbound immediate PersistentVolumeClaims, false",
    "08:00, pod has unbound immediate PersistentVolumeClaims, true"
  })
  void theSchedulerGetsAMoment(String since, String message, boolean fault) {
    String status =
        "{conditions: [{type: PodScheduled, reason: Unschedulable, message: %s, lastTransitionTime: '2030-01-01T00:%sZ'}]}"
            .formatted(message, since);

    assertThat(causeOf("Job", pod("", status)).isPresent()).isEqualTo(fault);
  }

  @Test
  void aVolumeWithoutItsSecretCountsUntilItIsMounted() {
    String event = "{reason: FailedMount, message: 'SetUp failed: secret \"tls\" not found'}";
    String mounted =
        "{phase: Pending, conditions: [{type: PodReadyToStartContainers, status: 'True'}]}";

    assertThat(causeOf("Job", pod("", "{phase: Pending}"), event))
        .contains("Pod ns/p cannot start: SetUp failed: secret \"tls\" not found");
    assertThat(causeOf("Job", pod("", mounted), event)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Unhealthy | Readiness probe failed: login hunter2 was refused | Readiness probe failed: the details
          Unhealthy | Liveness probe failed: hunter2: connection refused | Liveness probe failed: connection refused
          FailedPostStartHook | it printed hunter2 | the details
          Failed | Error: invalid environment variable A=hunter2 | the details
          Failed | Failed to pull image web:9: not found | Failed to pull image web:9: not found
          """)
  void anEventQuotesNoOutputOfAContainer(String reason, String message, String start) {
    JsonNode event =
        AddonSetValues.read(
            "{reason: %s, message: '%s', involvedObject: {kind: Pod}}".formatted(reason, message));

    assertThat(KubeletMessages.ofEvent(event)).startsWith(start).doesNotContain("hunter2");
  }

  private static JsonNode pod(String metadata, String status) {
    return AddonSetValues.read(
        "{apiVersion: v1, kind: Pod, metadata: {%s namespace: ns, name: p, ownerReferences: [{uid: u}]}, spec: {nodeName: n}, status: %s}"
            .formatted(metadata, status));
  }

  private static Optional<String> causeOf(String kind, JsonNode pod, String... events) {
    JsonNode workload =
        AddonSetValues.read(
            """
            {apiVersion: %s/v1, kind: %s, spec: {replicas: 2},
             metadata: {uid: u, generation: 2, annotations: {deprecated.daemonset.template.generation: '2'}},
             status: {observedGeneration: 2, desiredNumberScheduled: 2, updateRevision: new}}
            """
                .formatted(kind.equals("Job") ? "batch" : "apps", kind));
    List<JsonNode> warnings = Stream.of(events).<JsonNode>map(AddonSetValues::read).toList();
    return new WorkloadPods(workload, List.of(), Stream.ofNullable(pod).toList())
        .fault(object -> warnings, NOW)
        .map(PodFault::message);
  }
}
