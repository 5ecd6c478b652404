package dev.slipway.common.kube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Condition;
import dev.slipway.model.Json;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class WorkloadClustersTest {
  private static final Condition SILENT =
      condition(ClusterStatus.API_REACHABLE, false, "WaitingForKubernetesApi");

  @Test
  void aClusterThatFailsItsOwnProbeIsAway() {
    assertThat(outageWith(condition("Ready", false, "ClusterUnreachable"))).isPresent();
    assertThat(outageWith(SILENT)).isPresent();
  }

  @Test
  void otherTroubleAndTheOldFindingOfASuspendedClusterAreNoOutage() {
    assertThat(outageWith(condition("Ready", false, "WaitingForMachines"))).isEmpty();
    assertThat(outageWith(SILENT, condition("Suspended", true, "Suspended"))).isEmpty();
  }

  private static Optional<ClusterAccess> outageWith(Condition... conditions) {
    return WorkloadClusters.outageOf(
        "edge", new Status(1, "Any", List.of(conditions), null, List.of(), Json.object()));
  }

  private static Condition condition(String type, boolean holds, String reason) {
    return new Condition(
        type,
        holds ? Condition.Truth.TRUE : Condition.Truth.FALSE,
        reason,
        "",
        null,
        Instant.EPOCH);
  }
}
