package dev.slipway.talos.decide;

import dev.slipway.model.kinds.cluster.PoolMembership;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The part of the {@link Notes} that is about a pool's orders.
 *
 * @param reimages how many its HostClaim is to be asked for, and likewise {@code powerCycles}
 * @param needsReboot the change that the node has said it cannot take without one
 * @param marks the digest of what its Node was last labelled and annotated with
 * @param settled the orders that its Node has been Ready and up to date with
 */
@RecordBuilder
public record MemberNotes(
    int reimages,
    int powerCycles,
    @Nullable Outage outage,
    @Nullable String needsReboot,
    @Nullable String marks,
    PoolMembership.@Nullable Orders settled)
    implements MemberNotesBuilder.With {
  static final MemberNotes NONE = MemberNotesBuilder.builder().build();

  /** Neither count ever falls. */
  MemberNotes asking(int leastReimages, int leastPowerCycles) {
    return withReimages(Math.max(reimages, leastReimages))
        .withPowerCycles(Math.max(powerCycles, leastPowerCycles));
  }

  /**
   * Leave to reboot comes with an order, and ends with it. A later change, such as that of a config
   * in a Secret, must get its own, within the pool's limits.
   */
  boolean mayReboot(PoolMembership membership) {
    return membership.mayReboot() && !membership.orders().equals(settled);
  }
}
