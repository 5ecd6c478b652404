package dev.slipway.pools.scale;

import dev.slipway.model.kinds.pool.MachinePoolStatus;
import java.time.Duration;

/**
 * The autoscaler's decision for a pool.
 *
 * @param size the target size from now on
 * @param state to be saved with that size, and handed in at the next decision
 * @param recheckAfter when to ask again at the latest
 */
public record ScalingDecision(
    int size, MachinePoolStatus.Autoscaling status, ScalingState state, Duration recheckAfter) {}
