package dev.slipway.simulator.traffic;

import java.time.Instant;
import java.util.SplittableRandom;

/**
 * When errors come. Time is cut into cycles, and each has one burst at a random place. That follows
 * from the seed and the clock alone, so it is the same however often it is scraped.
 *
 * @param seconds the length of a burst; 0 for errors that are spread evenly
 * @param share the share of the time that bursts fill
 */
record ErrorBursts(double seconds, double share) {
  static final ErrorBursts NONE = new ErrorBursts(0, 0.1);

  /** The seconds' worth of requests that fail between two times. */
  double failing(double errorRate, long seed, Instant from, Instant to) {
    double start = from.toEpochMilli() / 1000.0;
    double end = to.toEpochMilli() / 1000.0;
    double cycle = seconds / share;
    double bursting = 0;
    for (long number = (long) (start / cycle); number * cycle < end; number++) {
      double begins =
          number * cycle + new SplittableRandom(seed + number).nextDouble() * (cycle - seconds);
      bursting += Math.max(0, Math.min(end, begins + seconds) - Math.max(start, begins));
    }
    return bursting * Math.min(1, errorRate / share);
  }
}
