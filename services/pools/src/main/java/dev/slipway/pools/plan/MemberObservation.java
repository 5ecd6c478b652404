package dev.slipway.pools.plan;

import dev.slipway.model.kinds.cluster.PoolMembership;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a member's Machine. It may be out of date.
 *
 * @param works its node is up, and its Node is Ready
 * @param probe null if the pool has no health check
 * @param message what it waits for, or why its probe fails
 */
public record MemberObservation(
    boolean deleting,
    PoolMembership.Standing standing,
    boolean works,
    @Nullable ProbeState probe,
    @Nullable PoolHost host,
    Blocker blocker,
    String message) {
  /** What a health check has found. */
  public enum ProbeState {
    HEALTHY,
    UNHEALTHY,
    UNKNOWN,
    /** It passes before its update is done, which says nothing about the new config. */
    PASSES_EARLY
  }

  /** What a Machine waits for, if its pool must act on that or must not take it for a fault. */
  public enum Blocker {
    NONE,
    NO_HOST,
    /** Its Talos API does not answer, as during a boot. */
    SILENT,
    NO_CNI,
    /** Its host is not imaged, for want of an address or a NIC. No healing would help. */
    NO_NETWORK,
    /** It tries new network settings, which Talos takes back if they cut it off. */
    ON_TRIAL,
    /** It has not begun on its orders, and serves meanwhile. */
    QUEUED,
    NEEDS_REBOOT,
    /** Its wipe waits for a person. */
    NEEDS_APPROVAL,
    /** It cannot take what it is asked to run. */
    REFUSED
  }

  public boolean healthy() {
    return works && (probe == null || probe == ProbeState.HEALTHY);
  }

  /** It still serves, while its update waits for the cluster's disruption slot or an approval. */
  public boolean stillServes() {
    return !unhealthy() && (blocker == Blocker.QUEUED || blocker == Blocker.NEEDS_APPROVAL);
  }

  /** It is well again, and nothing has been done to it yet. */
  boolean hasRecovered() {
    return stillServes() && probe != ProbeState.UNKNOWN;
  }

  boolean unhealthy() {
    return !works || probe == ProbeState.UNHEALTHY;
  }

  /** What healing goes by: the health check, or without one the Node. */
  boolean failing() {
    return blocker != Blocker.ON_TRIAL && (probe == null ? !works : probe == ProbeState.UNHEALTHY);
  }
}
