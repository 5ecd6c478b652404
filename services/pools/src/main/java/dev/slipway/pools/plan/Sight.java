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
public record Sight(
    boolean deleting,
    PoolMembership.Standing standing,
    boolean works,
    @Nullable Verdict probe,
    @Nullable Host host,
    Obstacle obstacle,
    String message) {
  /** What a health check has found. */
  public enum Verdict {
    HEALTHY,
    UNHEALTHY,
    UNKNOWN,
    /** It passes, but its orders are not done, so that says nothing of what it is to run. */
    PASSES_EARLY
  }

  /** The waits of a Machine that its pool must act on, or must not take for a fault. */
  public enum Obstacle {
    NONE,
    NO_HOST,
    /** Its Talos API does not answer, as during a boot. */
    SILENT,
    NO_CNI,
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
    return works && (probe == null || probe == Verdict.HEALTHY);
  }

  /** It works, and nothing is done to it before a turn or an approval comes. */
  public boolean servesOn() {
    return !unhealthy() && (obstacle == Obstacle.QUEUED || obstacle == Obstacle.NEEDS_APPROVAL);
  }

  /** It is well again, and nothing has been done to it yet. */
  boolean hasRecovered() {
    return servesOn() && probe != Verdict.UNKNOWN;
  }

  boolean unhealthy() {
    return !works || probe == Verdict.UNHEALTHY;
  }

  /** What healing goes by: the health check, or without one the Node. */
  boolean failing() {
    return obstacle != Obstacle.ON_TRIAL && (probe == null ? !works : probe == Verdict.UNHEALTHY);
  }
}
