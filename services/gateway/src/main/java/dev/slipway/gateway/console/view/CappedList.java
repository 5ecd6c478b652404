package dev.slipway.gateway.console.view;

import java.util.List;

/** As much of a list as a page has room for, and how many more there are. */
public record CappedList<T>(List<T> shown, int more) {
  private static final int DEFAULT_LIMIT = 200;

  static <T> CappedList<T> of(List<T> all) {
    return of(all, DEFAULT_LIMIT);
  }

  static <T> CappedList<T> of(List<T> all, int limit) {
    int shown = Math.min(all.size(), limit);
    return new CappedList<>(all.subList(0, shown), all.size() - shown);
  }
}
