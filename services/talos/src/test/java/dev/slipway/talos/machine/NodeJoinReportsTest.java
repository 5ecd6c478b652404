package dev.slipway.talos.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.talos.api.TalosFailure;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NodeJoinReportsTest {
  @ParameterizedTest
  @EnumSource(names = {"UNTRUSTED_NODE", "UNREACHABLE"})
  void aNodeThatNeverReadsItsConfigIsPutDownToAMetalOrNocloudImage(TalosFailure failure) {
    assertThat(
            NodeJoinReports.talosApi(List.of("10.0.0.1"), failure, MachineSpec.Role.WORKER)
                .readiness()
                .advice())
        .contains("metal or nocloud image", "use the openstack one");
  }
}
