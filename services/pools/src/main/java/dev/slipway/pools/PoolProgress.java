package dev.slipway.pools;

import dev.slipway.model.Action;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.pools.canary.Promotions;
import dev.slipway.pools.plan.Revision;
import dev.slipway.pools.plan.Roster;
import dev.slipway.pools.scale.ScalingState;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a pool hands to the next.
 *
 * @param size the target size; null before the first plan
 * @param base what its templates take from the Cluster
 * @param templates those in use, so that deleting one stops nothing
 */
record PoolProgress(
    Roster roster,
    @Nullable Integer size,
    Revision.@Nullable Base base,
    Map<String, MachineTemplateSpec> templates,
    Promotions promotions,
    @Nullable ScalingState scaling,
    Accounts accounts) {
  static final PoolProgress NONE =
      new PoolProgress(Roster.EMPTY, null, null, Map.of(), Promotions.NONE, null, Accounts.NONE);

  /** Why an action can have no effect, if so. */
  Optional<String> objectionTo(Action action) {
    String target = action.target();
    return switch (action.verb()) {
      case RETRY ->
          Optional.of("no template has been rolled back")
              .filter(unused -> promotions.rejected() == null);
      case RESTART, REPLACE ->
          roster.members().stream()
                  .anyMatch(member -> !member.leaving() && isFor(action, member.name()))
              ? Optional.empty()
              : Optional.of(
                  target == null
                      ? "the pool has no members"
                      : "the pool has no member " + target + ", or it is leaving");
      default -> Optional.empty();
    };
  }

  PoolProgress after(Action action) {
    return switch (action.verb()) {
      case RETRY ->
          new PoolProgress(
              roster, size, base, templates, promotions.forgiving(), scaling, accounts);
      case RESTART -> asking(Disruption.RESTART, action);
      case REPLACE -> asking(Disruption.REPLACE, action);
      default -> this;
    };
  }

  PoolProgress with(Accounts settled) {
    return new PoolProgress(roster, size, base, templates, promotions, scaling, settled);
  }

  private PoolProgress asking(Disruption disruption, Action action) {
    return new PoolProgress(
        roster.asking(disruption, name -> isFor(action, name)),
        size,
        base,
        templates,
        promotions,
        scaling,
        accounts);
  }

  private static boolean isFor(Action action, String member) {
    return action.target() == null || action.target().equals(member);
  }
}
