package dev.slipway.reconciler.sync;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.health.Health;
import org.jspecify.annotations.Nullable;

/**
 * An object's sync state and health after a run.
 *
 * @param health null if the cluster does not have it
 */
public record ObjectStatus(ObjectId id, State state, String detail, @Nullable Health health) {

  public enum State {
    IN_SYNC,
    DRIFTED,
    /** An annotation says not to write it. */
    LEFT_ALONE,
    /** Its write would lose data, and waits for approval. */
    HELD,
    /** Another writer keeps undoing its heals, so the next heal is delayed. */
    CONTESTED,
    /** It has changed, but {@code sync --only} leaves it out. */
    UNSELECTED,
    /** It waits for a dependency, a hook or an earlier wave. */
    WITHHELD,
    /** Its CRD is applied, and not served yet. */
    AWAITING_DEFINITION,
    UNSUPPORTED,
    CONFLICT,
    FAILED
  }

  public boolean inSync() {
    return state == State.IN_SYNC || state == State.LEFT_ALONE;
  }

  /** Whether the source's version of it has reached the cluster. */
  public boolean delivered() {
    return inSync() || state == State.DRIFTED || state == State.CONTESTED;
  }

  /** Healthy, or paused on purpose. Later waves do not wait for it. */
  boolean settled() {
    return health != null && (health.healthy() || health.state() == Health.State.SUSPENDED);
  }

  public String describe() {
    return id + ": " + detail;
  }
}
