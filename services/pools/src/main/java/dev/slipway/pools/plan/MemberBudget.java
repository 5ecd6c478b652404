package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;

/** How far a pool may go above its size, and how far its available members may fall below it. */
public record MemberBudget(int surge, int unavailable) {
  public static MemberBudget of(MachinePoolSpec spec, int size, int zones) {
    PoolUpdatePolicy policy = spec.updatePolicy();
    FixedOrPercent usual = FixedOrPercent.fixed(Math.max(1, zones));
    int surge = spec.recreates() ? 0 : requireNonNullElse(policy.maxSurge(), usual).roundedUp(size);
    int unavailable = policy.unavailable(size, zones);
    return new MemberBudget(surge, surge == 0 ? Math.max(1, unavailable) : unavailable);
  }
}
