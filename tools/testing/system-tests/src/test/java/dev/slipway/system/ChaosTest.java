package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.chaos.ChaosTrial;
import dev.slipway.chaos.TrialResult;
import dev.slipway.chaos.check.Promise;
import org.junit.jupiter.api.Test;

/** A short trial of {@code make chaos}. */
class ChaosTest {
  private static final long SEED = 1;
  private static final int FAULTS = 5;

  @Test
  void noPromiseBreaksUnderFaultsAndTheCheckerFindsEachPlantedBreach() throws Exception {
    TrialResult verdict = ChaosTrial.run(Site.PRODUCT, SEED, FAULTS, System.out::println);

    assertThat(verdict.failures()).isEmpty();
    assertThat(verdict.plantsCaught()).containsExactly(Promise.values());
  }
}
