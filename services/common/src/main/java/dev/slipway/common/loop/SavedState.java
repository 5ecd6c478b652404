package dev.slipway.common.loop;

import dev.slipway.model.Status;
import dev.slipway.model.event.StatusUpdate;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/** What outlives a run, for the resource with this uid. */
@RecordBuilder
record SavedState(
    String uid,
    @Nullable Status status,
    @Nullable String progress,
    @Nullable String approvedDigest,
    @Nullable String resultDigest)
    implements SavedStateBuilder.With {

  static SavedState nothing(String uid) {
    return new SavedState(uid, null, null, null, null);
  }

  /** With a status that was published after this was backed up. */
  SavedState catchingUp(StatusUpdate newer, boolean dropsProgress) {
    boolean keeps = uid.equals(newer.uid()) && !dropsProgress;
    return new SavedState(newer.uid(), newer.status(), keeps ? progress : null, null, null);
  }
}
