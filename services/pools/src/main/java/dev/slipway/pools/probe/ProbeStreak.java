package dev.slipway.pools.probe;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pools.probe.ProbeResult.Kind;
import dev.slipway.pools.probe.ProbeVerdict.Health;

/** A member's verdict, and how many of its latest probes have ended alike. */
record ProbeStreak(ProbeVerdict verdict, Kind kind, int length) {
  static final ProbeStreak NONE = new ProbeStreak(ProbeVerdict.PENDING, Kind.INCONCLUSIVE, 0);

  ProbeStreak after(ProbeResult outcome, PoolHealthCheck check) {
    int threshold =
        outcome.kind() == Kind.PASSED ? check.healthyThreshold() : check.unhealthyThreshold();
    int inARow = Math.min(threshold, outcome.kind() == kind ? length + 1 : 1);
    return new ProbeStreak(
        inARow < threshold ? verdict : verdictOf(outcome, check), outcome.kind(), inARow);
  }

  private static ProbeVerdict verdictOf(ProbeResult outcome, PoolHealthCheck check) {
    return switch (outcome.kind()) {
      case PASSED -> ProbeVerdict.HEALTHY;
      case FAILED ->
          new ProbeVerdict(
              Health.UNHEALTHY,
              "the " + check.type().field() + " probe fails: " + outcome.reason());
      case INCONCLUSIVE -> ProbeVerdict.cannotProbe(outcome.reason());
    };
  }
}
