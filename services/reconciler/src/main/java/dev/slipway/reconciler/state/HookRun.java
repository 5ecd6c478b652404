package dev.slipway.reconciler.state;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.manifest.Hook;
import java.time.Instant;

/**
 * One run of a hook.
 *
 * @param token stands on the object that this run makes, so that a restart knows it from an older
 *     one
 * @param failure why it failed
 */
public record HookRun(
    ObjectId id, Hook.Phase phase, String token, Instant since, State state, String failure) {
  /** How far it has come. */
  public enum State {
    /** Its object may or may not have been made. */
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
