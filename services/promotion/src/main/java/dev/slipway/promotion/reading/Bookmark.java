package dev.slipway.promotion.reading;

import java.util.HashMap;
import java.util.Map;

/**
 * Where the last reading left off.
 *
 * @param counted by a selector's digest and then a series' digest, the time of the last sample that
 *     was counted, in milliseconds
 */
public record Bookmark(Map<String, Map<String, Long>> counted) {
  public static final Bookmark NONE = new Bookmark(Map.of());

  Bookmark and(Bookmark other) {
    Map<String, Map<String, Long>> both = new HashMap<>(counted);
    both.putAll(other.counted);
    return new Bookmark(both);
  }
}
