package dev.slipway.kube.apply;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.kube.api.ObjectId;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealBackoffTest {
  private static final ObjectId WEB = new ObjectId("apps", "Deployment", "shop", "web");
  private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

  private final HealBackoff fights = new HealBackoff();

  @ParameterizedTest
  @CsvSource({"4, 0", "5, 2", "6, 4", "7, 8", "100, 300"})
  void pausesDoubleFromTheFifthHealInARowUpToFiveMinutes(int heals, long seconds) {
    IntStream.range(0, heals).forEach(unused -> fights.healed(WEB, List.of("operator"), NOW));
    assertThat(fights.pause(WEB, NOW).map(HealBackoff.Streak::until).orElse(NOW))
        .isEqualTo(NOW.plusSeconds(seconds));
  }

  @Test
  void healsThatAreFarApartAreNoFight() {
    for (int i = 0; i < 10; i++) {
      fights.healed(WEB, List.of("operator"), NOW.plusSeconds(61L * i));
      assertThat(fights.pause(WEB, NOW.plusSeconds(61L * i))).isEmpty();
    }
  }

  @Test
  void aPersonWithKubectlIsNoFight() {
    IntStream.range(0, 10).forEach(unused -> fights.healed(WEB, List.of("kubectl-edit"), NOW));
    assertThat(fights.pause(WEB, NOW)).isEmpty();
  }
}
