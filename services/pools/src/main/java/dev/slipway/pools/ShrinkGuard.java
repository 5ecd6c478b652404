package dev.slipway.pools;

import dev.slipway.common.controller.Report;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.pools.plan.PoolReason;
import java.util.List;
import java.util.Optional;

/** Holds a shrink that looks like a typo. An autoscaler has limits of its own. */
final class ShrinkGuard {
  private static final int MOST_UNASKED = 10;

  private ShrinkGuard() {}

  /** What must be approved before the pool goes from one size to the other, if anything. */
  static Optional<HeldPlan> plan(MachinePoolSpec spec, int from, int wanted) {
    int to = spec.autoscaler() == null ? wanted : Math.max(wanted, spec.autoscaler().maxReplicas());
    int leaving = from - to;
    if (leaving <= MOST_UNASKED || leaving * 2 <= from) {
      return Optional.empty();
    }
    String summary = "Shrinking from %s to %s would wipe %s members".formatted(from, to, leaving);
    // The approval is for a number. The pool chooses the members batch by batch.
    List<String> items =
        List.of(
            summary,
            "Unavailable members go first, then outdated ones, then the newest of the largest zone",
            "Members with local volumes go last, and each waits for an approval of its own");
    return Optional.of(HeldPlan.of(summary, List.of(summary)).spelledOut(items, summary::equals));
  }

  static Report report(String pool, HeldPlan plan) {
    return Report.waiting("Held", PoolReason.SHRINK_NEEDS_APPROVAL.because(plan.summary(), pool))
        .holding(plan);
  }
}
