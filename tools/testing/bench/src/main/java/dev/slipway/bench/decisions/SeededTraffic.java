package dev.slipway.bench.decisions;

import dev.slipway.promotion.evidence.ErrorCount;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * One seeded history of requests, which is the same however often and in whatever parts it is read.
 * All errors come in the bursts, and the error rate is their long-run mean.
 */
final class SeededTraffic {
  static final int TICK_SECONDS = 2;

  private final SplittableRandom timing;
  private final SplittableRandom requests;
  private final double perSecond;
  private final double errorRate;
  private final BurstPattern bursts;
  private final List<ErrorCount> sinceStart = new ArrayList<>(List.of(ErrorCount.NONE));
  private boolean inBurst;

  /** Two with the same {@code timingSeed} have their bursts at the same times. */
  SeededTraffic(
      long timingSeed, long seed, double perSecond, double errorRate, BurstPattern bursts) {
    this.timing = new SplittableRandom(timingSeed);
    this.requests = new SplittableRandom(seed);
    this.perSecond = perSecond;
    this.errorRate = errorRate;
    this.bursts = bursts;
    this.inBurst = timing.nextInt(bursts.oneIn()) == 0;
  }

  ErrorCount between(long fromSecond, long toSecond) {
    ErrorCount end = until(toSecond);
    ErrorCount start = until(fromSecond);
    return new ErrorCount(end.bad() - start.bad(), end.total() - start.total());
  }

  ErrorCount until(long second) {
    int tick = (int) (second / TICK_SECONDS);
    while (sinceStart.size() <= tick) {
      sinceStart.add(sinceStart.get(sinceStart.size() - 1).plus(next(1)));
    }
    return sinceStart.get(tick);
  }

  /** Draws the next ticks as one window, and keeps nothing. */
  ErrorCount next(int ticks) {
    int bursting = 0;
    for (int i = 0; i < ticks; i++) {
      bursting += inBurst ? 1 : 0;
      if (bursts.oneIn() > 1) {
        double ending = (double) TICK_SECONDS / bursts.seconds();
        inBurst = timing.nextDouble() < (inBurst ? 1 - ending : ending / (bursts.oneIn() - 1));
      }
    }
    // In a burst of a twentieth of the time, ten times the budget would be twice all requests.
    double failing = bursting * Math.min(1, errorRate * bursts.oneIn());
    int bad = arrivals(perSecond * TICK_SECONDS * failing);
    return new ErrorCount(bad, bad + arrivals(perSecond * TICK_SECONDS * (ticks - failing)));
  }

  /** Poisson: exactly for a small mean, and by the normal curve for a large one. */
  private int arrivals(double mean) {
    if (mean > 100) {
      return (int) Math.round(mean + Math.sqrt(mean) * requests.nextGaussian());
    }
    double chance = Math.exp(-mean);
    int count = 0;
    for (double left = requests.nextDouble() - chance; left > 0 && chance > 0; left -= chance) {
      count++;
      chance *= mean / count;
    }
    return count;
  }
}
