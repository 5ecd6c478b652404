package dev.slipway.kube.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.kinds.addon.AddonSetValues;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LikelyCauseTest {
  private static final String FAILURE =
      "still waiting for Deployment ns/web (0 of 1 replicas are ready)";
  private static final String READY_NODE =
      "{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: 'True'}]}}";

  @Test
  void blamesThePodOfTheAwaitedWorkloadBeforeANeighbour() {
    DiagnosisInput input =
        new DiagnosisInput(
            all(READY_NODE),
            all(waiting("other-1", "CrashLoopBackOff"), waiting("web-1", "ImagePullBackOff")),
            all(),
            all());

    assertThat(LikelyCause.of(FAILURE, input))
        .contains("the image web:9 cannot be pulled for Pod ns/web-1");
  }

  @Test
  void blamesPodSecurityWhenNoPodCouldBeMade() {
    String event =
        "{reason: FailedCreate, message: 'forbidden: violates PodSecurity', involvedObject: {kind: ReplicaSet, namespace: ns, name: web-5d}}";

    assertThat(
            LikelyCause.of(FAILURE, new DiagnosisInput(all(READY_NODE), all(), all(event), all()))
                .orElseThrow())
        .startsWith("Pod Security refuses the Pods of ReplicaSet ns/web-5d");
  }

  @Test
  void blamesTheNodesWhenThePodsOnlyWait() {
    List<JsonNode> pods = all(waiting("web-1", "ContainerCreating"));

    assertThat(LikelyCause.of(FAILURE, new DiagnosisInput(all(), pods, all(), all())))
        .contains("the cluster has no Node");
    assertThat(
            LikelyCause.of(
                    FAILURE,
                    new DiagnosisInput(
                        all(READY_NODE.replace("True", "False")), pods, all(), all()))
                .orElseThrow())
        .startsWith("Node n1: ");
  }

  @Test
  void guessesNothingInAHealthyCluster() {
    assertThat(LikelyCause.of(FAILURE, new DiagnosisInput(all(READY_NODE), all(), all(), all())))
        .isEmpty();
  }

  private static String waiting(String name, String reason) {
    return "{apiVersion: v1, kind: Pod, metadata: {namespace: ns, name: %s}, status: {containerStatuses: [{name: main, image: 'web:9', state: {waiting: {reason: %s}}}]}}"
        .formatted(name, reason);
  }

  private static List<JsonNode> all(String... objects) {
    return Stream.of(objects).<JsonNode>map(AddonSetValues::read).toList();
  }
}
