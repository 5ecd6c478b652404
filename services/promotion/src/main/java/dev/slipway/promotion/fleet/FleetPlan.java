package dev.slipway.promotion.fleet;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a Fleet's run has decided.
 *
 * @param unselected the clusters that it no longer selects, and that still have children
 * @param removed those whose last child has gone since the run before
 */
record FleetPlan(
    FleetProgress progress,
    FleetStatus status,
    List<ChildResource> writes,
    List<FleetChild> deletions,
    Map<String, RolloutSpec> rollouts,
    @Nullable HeldPlan held,
    Map<Action, String> refusals,
    Set<String> unselected,
    Set<String> removed,
    Optional<Instant> wakeAt) {}
