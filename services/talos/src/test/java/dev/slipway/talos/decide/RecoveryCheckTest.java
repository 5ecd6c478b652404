package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.node.NodeView;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecoveryCheckTest {
  private static final String OLD = "a".repeat(64);
  private static final String NEW = "b".repeat(64);
  private static final String INSTALLER = "factory.example.com/installer/" + NEW + ":v1.12.6";
  private static final String PLAIN = "ghcr.io/siderolabs/installer:v1.12.6";

  @Test
  void anUpgradeCountsOnlyOnceTheNodeReportsTheInstallersSchematic() {
    assertThat(RecoveryCheck.otherBuild(INSTALLER, reporting(NEW))).isEmpty();
    assertThat(RecoveryCheck.otherBuild(INSTALLER, reporting(OLD)))
        .contains("its Node reports the schematic " + OLD);
    assertThat(RecoveryCheck.otherBuild(INSTALLER, annotated(Map.of())))
        .contains("its Node reports a plain Talos");
    assertThat(RecoveryCheck.otherBuild(INSTALLER, Optional.empty()))
        .contains("its Node cannot be read");
    assertThat(RecoveryCheck.otherBuild(PLAIN, reporting(OLD)))
        .contains("its Node reports the schematic " + OLD);
    assertThat(RecoveryCheck.otherBuild(PLAIN, annotated(Map.of()))).isEmpty();
    assertThat(RecoveryCheck.otherBuild("example.com/own:v1.12.6", reporting(OLD))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "KUBELET,KUBELET,true",
    "KUBELET,CONFIG,true",
    "TALOS,TALOS,true",
    "TALOS,CONFIG,true",
    "CONTROL_PLANE,CONTROL_PLANE,true",
    "CONTROL_PLANE,KUBELET,false",
    "CONFIG,TALOS,false"
  })
  void aRevertReachesANodeThatIsNotBackButNoLaterStepDoes(Step stuck, Step next, boolean goesOn) {
    ChangePlanner.Change change =
        next == Step.TALOS
            ? new ChangePlanner.Upgrade(PLAIN, "v1.12.6")
            : new ChangePlanner.Configure(next, new NodeConfig("machine: {}"), List.of(), false);

    assertThat(RecoveryCheck.mayRepair(change, stuck)).isEqualTo(goesOn);
  }

  private static Optional<NodeView> reporting(String schematic) {
    return annotated(Map.of("extensions.talos.dev/schematic", schematic));
  }

  private static Optional<NodeView> annotated(Map<String, String> annotations) {
    return Optional.of(
        NodeView.of(
            new NodeBuilder()
                .withNewMetadata()
                .withName("a")
                .withAnnotations(annotations)
                .endMetadata()
                .withNewStatus()
                .withNewNodeInfo()
                .endNodeInfo()
                .endStatus()
                .build()));
  }
}
