package dev.slipway.pools.probe;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pools.probe.Outcome.Kind;
import dev.slipway.pools.probe.Verdict.Health;

/** A member's verdict, and how many of its latest probes have ended alike. */
record Streak(Verdict verdict, Kind kind, int length) {
  static final Streak NONE = new Streak(Verdict.PENDING, Kind.INCONCLUSIVE, 0);

  Streak after(Outcome outcome, PoolHealthCheck check) {
    int threshold =
        outcome.kind() == Kind.PASSED ? check.healthyThreshold() : check.unhealthyThreshold();
    int inARow = Math.min(threshold, outcome.kind() == kind ? length + 1 : 1);
    return new Streak(
        inARow < threshold ? verdict : verdictOf(outcome, check), outcome.kind(), inARow);
  }

  private static Verdict verdictOf(Outcome outcome, PoolHealthCheck check) {
    return switch (outcome.kind()) {
      case PASSED -> Verdict.HEALTHY;
      case FAILED ->
          new Verdict(
              Health.UNHEALTHY,
              "the " + check.type().field() + " probe fails: " + outcome.reason());
      case INCONCLUSIVE -> Verdict.cannotProbe(outcome.reason());
    };
  }
}
