package dev.slipway.addons.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.addon.AddonSetValues;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DaemonSetPlacementTest {
  @Test
  void waitsForANodeThatIsOnlyNotReady() {
    assertThat(awaited("{}", "node.kubernetes.io/not-ready")).contains("it runs on no Node yet");
  }

  @Test
  void doesNotWaitForNodesThatTheDaemonSetIsNotMeantFor() {
    assertThat(awaited("nodeSelector: {gpu: 'true'}", "node.kubernetes.io/not-ready")).isEmpty();
    assertThat(awaited("{}", "dedicated")).isEmpty();
  }

  @Test
  void waitsForATaintedNodeThatItTolerates() {
    assertThat(awaited("tolerations: [{operator: Exists}]", "dedicated")).isPresent();
  }

  private static Optional<String> awaited(String podSpec, String taint) {
    ObjectNode daemonSet = Json.object();
    daemonSet.withObject("/spec/template").set("spec", AddonSetValues.read(podSpec));
    Node node =
        new NodeBuilder()
            .withNewMetadata()
            .endMetadata()
            .withNewSpec()
            .addNewTaint("NoSchedule", taint, null, null)
            .endSpec()
            .build();
    return DaemonSetPlacement.awaited(daemonSet, List.of(Json.tree(node)));
  }
}
