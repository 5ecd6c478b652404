package dev.slipway.talos.decide;

import dev.slipway.model.kinds.cluster.PoolMembership;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The part of the {@link MachineProgress} that tracks a pool's orders. It is stored as JSON.
 *
 * @param reimages how many its HostClaim is to be asked for, and likewise {@code powerCycles}
 * @param needsReboot the change that the node has said it cannot take without one
 * @param marks the digest of what its Node was last labelled and annotated with
 * @param settled the orders that its Node has been Ready and up to date with
 */
@RecordBuilder
public record PoolMemberProgress(
    int reimages,
    int powerCycles,
    @Nullable PlannedOutage outage,
    @Nullable String needsReboot,
    @Nullable String marks,
    PoolMembership.@Nullable Orders settled)
    implements PoolMemberProgressBuilder.With {
  static final PoolMemberProgress NONE = PoolMemberProgressBuilder.builder().build();

  /** Raises the counts that the HostClaim is asked for, and never lowers them. */
  PoolMemberProgress asking(int leastReimages, int leastPowerCycles) {
    return withReimages(Math.max(reimages, leastReimages))
        .withPowerCycles(Math.max(powerCycles, leastPowerCycles));
  }

  /**
   * A pool allows a reboot only for one order. A later change, such as an edited config Secret,
   * needs a new permission, so that the pool's limits hold.
   */
  boolean mayReboot(PoolMembership membership) {
    return membership.mayReboot() && !membership.orders().equals(settled);
  }
}
