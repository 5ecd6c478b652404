package dev.slipway.bench.decisions;

/**
 * How a service's errors come.
 *
 * @param seconds the mean length of a burst
 * @param oneIn bursts fill one part of the time in this many; with 1, errors are steady
 */
record Bursts(int seconds, int oneIn) {
  static final Bursts NONE = new Bursts(Traffic.TICK_SECONDS, 1);

  @Override
  public String toString() {
    return equals(NONE) ? "steady" : seconds + " s, 1/" + oneIn;
  }
}
