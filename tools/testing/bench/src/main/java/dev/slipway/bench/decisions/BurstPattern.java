package dev.slipway.bench.decisions;

/**
 * How a service's errors are spread over time.
 *
 * @param seconds the mean length of a burst
 * @param oneIn bursts take 1/{@code oneIn} of the time; with 1, errors are steady
 */
record BurstPattern(int seconds, int oneIn) {
  static final BurstPattern NONE = new BurstPattern(SeededTraffic.TICK_SECONDS, 1);

  @Override
  public String toString() {
    return equals(NONE) ? "steady" : seconds + " s, 1/" + oneIn;
  }
}
