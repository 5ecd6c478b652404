package dev.slipway.promotion.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StableBaselineTest {
  private static final int DAY = 2880;
  private static final double BUDGET = 0.01;

  private final SplittableRandom random = new SplittableRandom(3);

  @Test
  void independentErrorsAreSteady() {
    assertThat(learn(DAY, window -> 0.005).gap()).isZero();
    assertThat(learn(DAY, window -> 0).gap()).isZero();
  }

  @Test
  void theGapBetweenBurstsIsLearntWhateverTheirHeight() {
    // A burst begins in every tenth window, which is every 300 s.
    for (double height : new double[] {0.02, 0.2}) {
      StableBaseline past =
          learn(
              DAY,
              window ->
                  random.nextInt(10) == 0 ? Math.min(1, height * random.nextExponential()) : 0);

      assertThat(past.gap()).isBetween(200.0, 400.0);
      assertThat(past.span()).isEqualTo(Duration.ofDays(1));
    }
  }

  @Test
  void anIncidentAMendedBugAndADailyRhythmAreNoBursts() {
    assertThat(learn(DAY, window -> window / 120 == 7 ? 0.5 : 0.001).gap()).isLessThan(5);
    assertThat(learn(DAY, window -> window < DAY / 2 ? 0.008 : 0).gap()).isLessThan(60);
    assertThat(learn(DAY, window -> 0.004 * (1 + Math.sin(2 * Math.PI * window / DAY))).gap())
        .isLessThan(5);
  }

  @Test
  void oneIncidentInAShortPastIsNoHabitEither() {
    for (int length : new int[] {1, 5, 15, 30}) {
      assertThat(learn(140, window -> window >= 70 && window < 70 + length ? 0.3 : 0).gap())
          .isZero();
    }
  }

  @Test
  void littlePastShowsWhatItCanAndIsSoonLearntAgain() {
    StableBaseline past = learn(24, window -> window % 6 == 2 ? 0.05 : 0);

    assertThat(past.gap()).isGreaterThan(50);
    assertThat(past.outdatedAt(Instant.EPOCH.plusSeconds(720))).isFalse();
    assertThat(past.outdatedAt(Instant.EPOCH.plusSeconds(721))).isTrue();
    assertThat(learn(0, window -> 0)).isEqualTo(StableBaseline.NONE);
  }

  private StableBaseline learn(int windows, IntToDoubleFunction shareIn) {
    return StableBaseline.of(
        IntStream.range(0, windows)
            .mapToDouble(shareIn)
            .mapToObj(
                share -> new ErrorCount(random.doubles(500).filter(u -> u < share).count(), 500))
            .toList(),
        Duration.ofSeconds(30),
        BUDGET,
        Instant.EPOCH);
  }
}
