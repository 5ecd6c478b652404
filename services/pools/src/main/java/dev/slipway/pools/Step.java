package dev.slipway.pools;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.Outcome;
import java.util.List;

/**
 * What a run is to do and to report.
 *
 * @param requests the Machines and Rollouts that are to exist
 * @param deletions those that are to go
 */
record Step(
    PoolProgress progress,
    Report report,
    List<ChildResource> requests,
    List<ResourceKey> deletions,
    List<Outcome> outcomes,
    boolean news) {}
