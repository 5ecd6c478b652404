package dev.slipway.reconciler.state;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.render.manifest.Hook;
import java.time.Instant;

/**
 * One run of a hook.
 *
 * @param token marks the object that this run creates, to tell it from an earlier run's after a
 *     restart
 * @param failure why it failed
 */
public record HookRun(
    ObjectId id, Hook.Phase phase, String token, Instant since, State state, String failure) {
  /** The state of a run. */
  public enum State {
    /** Recorded before the object is created, so the object may not exist. */
    INTENDED,
    STARTED,
    SUCCEEDED,
    FAILED
  }

  public HookRun in(State next) {
    return new HookRun(id, phase, token, since, next, failure);
  }

  public HookRun failed(String why) {
    return new HookRun(id, phase, token, since, State.FAILED, why);
  }

  public boolean over() {
    return state == State.SUCCEEDED || state == State.FAILED;
  }
}
