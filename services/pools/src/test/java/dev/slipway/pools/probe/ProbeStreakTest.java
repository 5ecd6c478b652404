package dev.slipway.pools.probe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pools.SpecFragments;
import dev.slipway.pools.probe.ProbeVerdict.Health;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProbeStreakTest {
  private static final PoolHealthCheck CHECK =
      SpecFragments.healthCheck("healthyThreshold: 2, unhealthyThreshold: 3, tcp: {}");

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
    ProbeStreak streak = ProbeStreak.NONE;
    for (int i = 0; i < probes.length(); i++) {
      ProbeResult outcome =
          switch (probes.charAt(i)) {
            case '+' -> ProbeResult.PASSED;
            case '-' -> ProbeResult.failed("it is down");
            default -> ProbeResult.inconclusive("there is no socket");
          };
      streak = streak.after(outcome, CHECK);
    }
    assertThat(streak.verdict().health()).isEqualTo(health);
  }
}
