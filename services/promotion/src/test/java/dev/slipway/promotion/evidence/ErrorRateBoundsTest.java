package dev.slipway.promotion.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ErrorRateBoundsTest {
  private static final double RISK = 0.01;

  @Test
  void theTrueShareSeldomLeavesTheBoundsHoweverOftenTheyAreLookedAt() {
    SplittableRandom random = new SplittableRandom(7);
    int runs = 2000;
    for (double share : new double[] {0.01, 0.3}) {
      int tooHigh = 0;
      int tooLow = 0;
      for (int run = 0; run < runs; run++) {
        ErrorCount tally = ErrorCount.NONE;
        boolean high = false;
        boolean low = false;
        for (int look = 0; look < 60; look++) {
          tally = tally.plus(new ErrorCount(random.doubles(40).filter(u -> u < share).count(), 40));
          high |= ErrorRateBounds.above(tally, share, RISK);
          low |= ErrorRateBounds.above(tally.inverse(), 1 - share, RISK);
        }
        tooHigh += high ? 1 : 0;
        tooLow += low ? 1 : 0;
      }
      assertThat(Math.max(tooHigh, tooLow)).isBetween(1, (int) (runs * RISK));
    }
  }

  @Test
  void boundsCloseInAndStayFiniteAtTheExtremes() {
    ErrorCount huge = new ErrorCount(1e9, 1e11);

    assertThat(ErrorRateBounds.lower(huge, RISK)).isBetween(0.0097, 0.01);
    assertThat(ErrorRateBounds.upper(huge, RISK)).isBetween(0.01, 0.0103);
    assertThat(ErrorRateBounds.lower(ErrorCount.NONE, RISK)).isZero();
    assertThat(ErrorRateBounds.upper(ErrorCount.NONE, RISK)).isOne();
    assertThat(ErrorRateBounds.lower(new ErrorCount(1000, 1000), RISK)).isBetween(0.99, 1.0);
  }
}
