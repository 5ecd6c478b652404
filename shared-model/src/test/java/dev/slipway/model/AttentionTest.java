package dev.slipway.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttentionTest {
  @ParameterizedTest
  @CsvSource({
    "Application, Ready, Ready, NONE",
    "Application, Degraded, Degraded, FAILED",
    "Application, Deleting, Degraded, FAILED",
    "Application, Failed, RenderFailed, FAILED",
    "Application, RolledBack, RevisionRejected, FAILED",
    "Application, OutOfSync, Contested, FAILED",
    "Application, OutOfSync, Drifted, HELD",
    "Application, Waiting, WaitingForSync, HELD",
    "Application, Syncing, WaitingForHealth, WAITING",
    "Application, Promoting, CanaryRunning, WAITING",
    "Application, Waiting, WaitingForDependency, WAITING",
    "Application, Waiting, ClusterUnreachable, WAITING",
    "Application, Waiting, CredentialsRefused, WAITING",
    "Application, Failed, WaitingForCluster, WAITING",
    "ExternalCluster, Unreachable, ClusterUnreachable, FAILED",
    "AddonSet, Failed, HelmFailed, FAILED",
    "AddonSet, Installing, WaitingForObjects, WAITING",
    "Host, Error, HostError, FAILED",
    "Host, Available, HostSetAside, HELD",
    "Host, Inspecting, WaitingForMetal3, WAITING",
    "HostClaim, Lost, HostLost, FAILED",
    "HostClaim, Pending, NoHostFits, WAITING",
    "AddressPool, Blocked, AddressOutsidePool, FAILED",
    "Machine, Failed, NodeDown, FAILED",
    "Machine, Provisioning, HostError, FAILED",
    "Machine, Blocked, ConfigRejected, FAILED",
    "Machine, Booting, WaitingForTalosApi, WAITING",
    "Machine, Joining, WaitingForCni, WAITING",
    "Machine, Updating, WaitingForTurn, WAITING",
    "Cluster, Degraded, MachineFailed, FAILED",
    "Cluster, Unreachable, WaitingForKubernetesApi, FAILED",
    "Cluster, Bootstrapping, WaitingForKubernetesApi, WAITING",
    "MachinePool, Degraded, Ready, FAILED",
    "MachinePool, Healing, Ready, FAILED",
    "MachinePool, Resizing, Ready, NONE",
    "MachinePool, Held, TooManyUnhealthy, FAILED",
    "MachinePool, Held, HostShortage, HELD",
    "MachinePool, Held, AwaitingWindow, WAITING",
    "MachinePool, Held, ClusterUnreachable, WAITING",
    "Fleet, Failed, ReleaseHalted, FAILED",
    "Fleet, Held, StageHeld, HELD",
    "Fleet, Held, WaitingForSource, WAITING",
    "Fleet, Lagging, ClustersLag, WAITING",
    "FleetSource, Failed, SourceUnavailable, FAILED",
    "Rollout, Paused, Inconclusive, HELD",
    "Rollout, Progressing, AwaitingDuration, WAITING",
    "MachineTemplate, Deleting, InUse, WAITING",
  })
  void judgesByPhaseAndReason(String kind, String phase, String reason, Attention expected) {
    assertThat(judge(kind, 1, phase, reason, "")).isEqualTo(expected);
  }

  @Test
  void aFailedObjectComesBeforeAHeldPlanAndAPlanBeforeABlockedPhase() {
    String held = ", 'held': {'digest': 'd', 'summary': 's'}";
    assertThat(judge("Machine", 1, "Blocked", "TakeoverNeedsApproval", held))
        .isEqualTo(Attention.HELD);
    assertThat(
            judge(
                "Application", 1, "AwaitingApproval", "PruneHeld", held + ", 'health': 'Degraded'"))
        .isEqualTo(Attention.FAILED);
  }

  @Test
  void theFailureOfAnEarlierSpecDoesNotCount() {
    assertThat(judge("Application", 2, "Failed", "RenderFailed", "")).isEqualTo(Attention.WAITING);
  }

  @Test
  void aRolloutAsksForNothingOnceItsCanaryIsGone() {
    String outcome = ", 'outcome': {}";
    assertThat(judge("Rollout", 1, "RolledBack", "ObjectiveFailed", outcome))
        .isEqualTo(Attention.NONE);
    assertThat(judge("Rollout", 1, "Promoting", "AwaitingStable", outcome))
        .isEqualTo(Attention.WAITING);
  }

  @Test
  void everyReasonThatItJudgesByIsOneThatAServiceGives() throws IOException {
    String reference = Files.readString(Path.of("../docs/reference/reasons.md"));

    assertThat(
            Stream.of(Attention.FAILED_REASONS, Attention.HELD_REASONS, Attention.WAITING_REASONS)
                .flatMap(Set::stream))
        .allMatch(reason -> reference.contains("`" + reason + "`"));
  }

  private static Attention judge(
      String kind, int generation, String phase, String reason, String more) {
    String json =
        """
        {'kind': '%s', 'metadata': {'name': 'a', 'namespace': 'b', 'generation': %s}, 'spec': {},
         'status': {'observedGeneration': 1, 'phase': '%s',
           'conditions': [{'type': 'Ready', 'status': '%s', 'reason': '%s'}]%s}}
        """
            .formatted(
                kind, generation, phase, reason.equals("Ready") ? "True" : "False", reason, more);
    return Attention.of(Json.read(json.replace('\'', '"'), Resource.class));
  }
}
