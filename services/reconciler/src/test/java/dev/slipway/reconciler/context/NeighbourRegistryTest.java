package dev.slipway.reconciler.context;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.reconciler.state.ApplicationProgress;
import java.util.List;
import org.junit.jupiter.api.Test;

class NeighbourRegistryTest {
  @Test
  void aPruneWaitsForANewSiblingWhoseFetchIsOlderThanTheCommit() {
    NeighbourRegistry registry = new NeighbourRegistry();
    long earlier = System.nanoTime() - 1;
    var round = new ApplicationProgress.Round(1, "key", "new", "cluster");
    var siblings = List.of(new RelatedApplications.Sibling("b", "b", 1, () -> true, false));
    var pruning =
        registry.join(OwnerMark.of(Kinds.APPLICATION.key("default", "a"), "a"), () -> {}, earlier);
    assertThat(pruning.awaited(siblings, round, true)).isPresent();

    var sibling =
        registry.join(OwnerMark.of(Kinds.APPLICATION.key("default", "b"), "b"), () -> {}, earlier);
    sibling.answered(1, "old", true);

    assertThat(pruning.awaited(siblings, round, true))
        .contains(new NeighbourRegistry.Awaited("b", false));
    assertThat(sibling.takeFetchRequest()).isTrue();
  }
}
