package dev.slipway.reconciler.sync;

import dev.slipway.common.health.Health;
import dev.slipway.reconciler.cluster.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * How an object stands after a run.
 *
 * @param health null if the cluster does not have it
 */
record Standing(ObjectId id, State state, String detail, @Nullable Health health) {

  enum State {
    IN_SYNC,
    DRIFTED,
    /** Something keeps undoing its heals, so the next one waits. */
    CONTESTED,
    /** It has news, and {@code sync --only} leaves it out. */
    UNSELECTED,
    /** Its turn has not come. */
    WITHHELD,
    /** Its CRD is applied, and not served yet. */
    AWAITING_DEFINITION,
    UNSUPPORTED,
    CONFLICT,
    FAILED
  }

  /** Whether the source's version of it has reached the cluster. */
  boolean delivered() {
    return state == State.IN_SYNC || state == State.DRIFTED || state == State.CONTESTED;
  }

  /** A paused object is as its author wants it, so nothing waits for it. */
  boolean settled() {
    return health != null && (health.healthy() || health.state() == Health.State.SUSPENDED);
  }

  String describe() {
    return id + ": " + detail;
  }
}
