package dev.slipway.reconciler.state;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.render.manifest.Hook;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;

/**
 * One run of a hook.
 *
 * @param token marks the object that this run creates, to tell it from an earlier run's after a
 *     restart
 * @param failure why it failed
 */
@RecordBuilder
public record HookRun(
    ObjectId id, Hook.Phase phase, String token, Instant since, State state, String failure)
    implements HookRunBuilder.With {
  /** The state of a run. */
  public enum State {
    /** Recorded before the object is created, so the object may not exist. */
    INTENDED,
    STARTED,
    SUCCEEDED,
    FAILED
  }

  public HookRun failed(String why) {
    return withState(State.FAILED).withFailure(why);
  }

  public boolean over() {
    return state == State.SUCCEEDED || state == State.FAILED;
  }
}
