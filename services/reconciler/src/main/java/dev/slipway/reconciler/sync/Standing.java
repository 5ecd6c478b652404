package dev.slipway.reconciler.sync;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.health.Health;
import org.jspecify.annotations.Nullable;

/**
 * How an object stands after a run.
 *
 * @param health null if the cluster does not have it
 */
public record Standing(ObjectId id, State state, String detail, @Nullable Health health) {

  public enum State {
    IN_SYNC,
    DRIFTED,
    /** It asks not to be written. */
    LEFT_ALONE,
    /** Its write would lose data, and waits for approval. */
    HELD,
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

  boolean inSync() {
    return state == State.IN_SYNC || state == State.LEFT_ALONE;
  }

  /** Whether the source's version of it has reached the cluster. */
  public boolean delivered() {
    return inSync() || state == State.DRIFTED || state == State.CONTESTED;
  }

  /** A paused object is as its author wants it, so nothing waits for it. */
  boolean settled() {
    return health != null && (health.healthy() || health.state() == Health.State.SUSPENDED);
  }

  public String describe() {
    return id + ": " + detail;
  }
}
