package dev.slipway.talos.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import org.junit.jupiter.api.Test;

class MachineReasonTest {
  @Test
  void hasTheReasonsThatOtherServicesCompareAsText() {
    assertThat(MachineReason.values())
        .extracting(MachineReason::wireName)
        .contains(
            MachineStatus.VOLUMES_AT_RISK,
            MachineStatus.NODE_NOT_FOUND,
            PoolMembership.REBOOT_NOT_ALLOWED,
            "WaitingForTurn",
            "ClusterSuspended",
            "DiskAtRisk",
            "ConfigNotSafe",
            "ChangeNotSupported");
  }
}
