package dev.slipway.promotion.evidence;

import dev.slipway.model.Obstacle;
import org.jspecify.annotations.Nullable;

/** What one window showed of one objective. */
public sealed interface WindowResult {
  /** Stable's count is empty if there is nothing to compare with. */
  record Counts(ErrorCount canary, ErrorCount stable) implements WindowResult {
    static final Counts NONE = new Counts(ErrorCount.NONE, ErrorCount.NONE);

    Counts plus(Counts more) {
      return new Counts(canary.plus(more.canary), stable.plus(more.stable));
    }
  }

  /** Finite values. */
  record Measure(double canary, @Nullable Double stable) implements WindowResult {}

  /** Nothing to judge, and why. */
  record Missing(Obstacle why) implements WindowResult {}
}
