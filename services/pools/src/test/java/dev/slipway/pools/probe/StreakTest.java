package dev.slipway.pools.probe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pools.Fragments;
import dev.slipway.pools.probe.Verdict.Health;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreakTest {
  private static final PoolHealthCheck CHECK =
      Fragments.healthCheck("healthyThreshold: 2, unhealthyThreshold: 3, tcp: {}");

  /** A probe passes (+), fails (-) or is inconclusive (?). */
  @ParameterizedTest
  @CsvSource({
    "+, UNKNOWN",
    "++, HEALTHY",
    "+-+, UNKNOWN",
    "++--, HEALTHY",
    "++--+--, HEALTHY",
    "++---, UNHEALTHY",
    "---+, UNHEALTHY",
    "---++, HEALTHY",
    "++--?-, HEALTHY",
    "++??, HEALTHY",
    "++???, UNKNOWN",
    "---???, UNKNOWN"
  })
  void aVerdictTakesItsThresholdOfProbesInARow(String probes, Health health) {
    Streak streak = Streak.NONE;
    for (int i = 0; i < probes.length(); i++) {
      Outcome outcome =
          switch (probes.charAt(i)) {
            case '+' -> Outcome.PASSED;
            case '-' -> Outcome.failed("it is down");
            default -> Outcome.inconclusive("there is no socket");
          };
      streak = streak.after(outcome, CHECK);
    }
    assertThat(streak.verdict().health()).isEqualTo(health);
  }
}
