package dev.slipway.pools.scale;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sliding-window maximum of sizes. It keeps each recent size that is above all later ones. */
public record RecentPeaks(List<Peak> peaks) {
  /** A size that held until some time, or still holds. */
  public record Peak(int size, @Nullable Instant until) {}

  static RecentPeaks of(int size) {
    return new RecentPeaks(List.of(new Peak(size, null)));
  }

  /** Adds the present size, and drops what ended a whole window ago. */
  RecentPeaks with(int size, Instant now, Duration window) {
    List<Peak> kept = new ArrayList<>();
    for (Peak peak : peaks) {
      Instant until = requireNonNullElse(peak.until(), now);
      if (peak.size() > size && until.plus(window).isAfter(now)) {
        kept.add(new Peak(peak.size(), until));
      }
    }
    kept.add(new Peak(size, null));
    return new RecentPeaks(List.copyOf(kept));
  }

  int highest() {
    return peaks.get(0).size();
  }
}
