package dev.slipway.model.kinds.pool;

import dev.slipway.model.Default;
import dev.slipway.model.Field;
import org.jspecify.annotations.Nullable;

/**
 * How a pool's members are brought up to date.
 *
 * @param minimalAction the least that an update does to a member
 * @param mostDisruptiveAction an update that needs more than this is not made
 * @param maxSurge how far the pool may exceed its size; left out, the number of zones, or none
 *     where members are recreated
 * @param maxUnavailable how many members may be down at once; left out, the number of zones
 * @param minReadySec how long a member must be healthy before it counts as available
 * @param regionalRedistributionType left out, PROACTIVE where the pool allows that
 * @param replacementMethod left out, RECREATE for a stateful pool and else SUBSTITUTE
 */
public record PoolUpdatePolicy(
    @Default("\"PROACTIVE\"") Type type,
    @Default("\"NONE\"") Disruption minimalAction,
    @Default("\"REPLACE\"") Disruption mostDisruptiveAction,
    @Nullable FixedOrPercent maxSurge,
    @Nullable FixedOrPercent maxUnavailable,
    @Default("0") int minReadySec,
    @Nullable Redistribution regionalRedistributionType,
    @Nullable Method replacementMethod) {
  /** Whether running members are updated unasked. */
  public enum Type {
    PROACTIVE,
    OPPORTUNISTIC
  }

  /** Whether running members are moved between zones. */
  public enum Redistribution {
    PROACTIVE,
    NONE
  }

  /** What replacing a member means. */
  public enum Method {
    /** A new member, with a name and a host of its own, takes its place. */
    SUBSTITUTE,
    /** Its host is imaged again. */
    RECREATE
  }

  void check(MachinePoolSpec pool, Field policy) {
    policy
        .at("minimalAction")
        .require(
            !minimalAction.exceeds(mostDisruptiveAction),
            "must not be more than mostDisruptiveAction");
    policy.at("minReadySec").within(minReadySec, 0, 3600);
    if (maxSurge != null) {
      maxSurge.check(policy.at("maxSurge"));
    }
    if (maxUnavailable != null) {
      maxUnavailable.check(policy.at("maxUnavailable"));
    }
    boolean noneUnavailable = maxUnavailable != null && maxUnavailable.none();
    if (pool.recreates()) {
      policy
          .at("maxSurge")
          .require(
              maxSurge == null || maxSurge.none(),
              "must be 0 with RECREATE, since a name and a host cannot be used twice");
      policy.at("maxUnavailable").require(!noneUnavailable, "must be above 0 with RECREATE");
    } else {
      policy.require(
          !noneUnavailable || maxSurge == null || !maxSurge.none(),
          "needs maxSurge or maxUnavailable above 0");
    }
    policy
        .at("replacementMethod")
        .require(!pool.stateful() || pool.recreates(), "must be RECREATE in a stateful pool");
    if (regionalRedistributionType == Redistribution.PROACTIVE) {
      Field field = policy.at("regionalRedistributionType");
      MachinePoolSpec.TargetShape shape = pool.distributionPolicy().targetShape();
      field.require(!pool.stateful(), "must be NONE in a stateful pool");
      field.require(
          shape == MachinePoolSpec.TargetShape.EVEN || shape == MachinePoolSpec.TargetShape.ANY,
          "must be NONE with the target shape " + shape);
    }
  }

  /** How many members of a pool of this size, over this many zones, may be unavailable. */
  public int unavailable(int size, int zones) {
    return maxUnavailable == null ? Math.max(1, zones) : maxUnavailable.roundedDown(size);
  }
}
