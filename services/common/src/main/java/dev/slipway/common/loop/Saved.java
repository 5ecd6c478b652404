package dev.slipway.common.loop;

import dev.slipway.model.Status;
import org.jspecify.annotations.Nullable;

/** What outlives a run, for the resource with this uid. */
record Saved(
    String uid,
    @Nullable Status status,
    @Nullable String progress,
    @Nullable String approvedDigest,
    @Nullable String resultDigest) {

  static Saved nothing(String uid) {
    return new Saved(uid, null, null, null, null);
  }

  Saved withProgress(@Nullable String newProgress) {
    return new Saved(uid, status, newProgress, approvedDigest, resultDigest);
  }
}
