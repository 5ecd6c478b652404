package dev.slipway.promotion.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class BurstBoundsTest {
  @Test
  void theTrueShareSeldomLeavesTheBoundsHoweverOftenTheyAreLookedAt() {
    SplittableRandom random = new SplittableRandom(7);
    double share = 0.01;
    double gap = 200;
    int runs = 2000;
    int tooHigh = 0;
    int tooLow = 0;
    for (int run = 0; run < runs; run++) {
      ErrorCount time = ErrorCount.NONE;
      boolean high = false;
      boolean low = false;
      for (int burst = 0; burst < 100; burst++) {
        time = time.plus(new ErrorCount(0, gap * random.nextExponential()));
        low |= BurstBounds.upper(time, gap) < share;
        time = time.plus(new ErrorCount(share * gap * random.nextExponential(), 0));
        high |= BurstBounds.lower(time, gap) > share;
      }
      tooHigh += high ? 1 : 0;
      tooLow += low ? 1 : 0;
    }

    assertThat(tooHigh).isBetween(1, runs / 100);
    assertThat(tooLow).isBetween(1, runs * 35 / 1000);
  }
}
