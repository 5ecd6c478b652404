package dev.slipway.promotion.query;

import java.util.HashMap;
import java.util.Map;

/**
 * The last counted sample of each counter, so that the next window counts none twice.
 *
 * @param counted by a selector's digest and then a series' digest, the time of the last sample that
 *     was counted, in milliseconds
 */
public record CounterCursor(Map<String, Map<String, Long>> counted) {
  public static final CounterCursor NONE = new CounterCursor(Map.of());

  CounterCursor and(CounterCursor other) {
    Map<String, Map<String, Long>> both = new HashMap<>(counted);
    both.putAll(other.counted);
    return new CounterCursor(both);
  }
}
