package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WipeCheckTest {
  @Test
  void letsANodeWithoutDataGo() {
    assertThat(decide(false)).isEmpty();
  }

  @Test
  void holdsForAVolumeAndNamesItsClaim() {
    WipeCheck.Held held = decide(false, "shop/db").orElseThrow();

    assertThat(held.reason().wireName()).isEqualTo("VolumesAtRisk");
    assertThat(held.plan().summary())
        .isEqualTo("Wiping Node one would erase the local volumes of shop/db");
  }

  @Test
  void holdsARunningNodeWhoseNodeIsGone() {
    assertThat(decide(true).map(held -> held.reason().wireName())).contains("NodeNotFound");
  }

  @Test
  void anApprovalCoversNoFurtherLoss() {
    assertThat(
            Stream.of(decide(false, "a"), decide(false, "a", "b"), decide(true, "a"), decide(true))
                .map(held -> held.orElseThrow().plan().digest()))
        .doesNotHaveDuplicates();
  }

  private static Optional<WipeCheck.Held> decide(boolean missing, String... volumes) {
    return WipeCheck.decide("one", missing, List.of(volumes));
  }
}
