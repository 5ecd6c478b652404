package dev.slipway.reconciler.canary.model;

import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.reconciler.render.Rendering;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stored for an Application that has, or had, {@code spec.promotion}.
 *
 * @param stable the last revision that was promoted, or needed no canary
 * @param held the source's revision, while the stable one is synced in its place
 * @param former an attempt that is over, until its Rollout has an outcome
 * @param attempts how many have begun
 * @param unacknowledged the last observations of attempts that are over, until their Rollouts show
 *     them
 */
@RecordBuilder
public record CanaryProgress(
    @Nullable SourceRevision stable,
    @Nullable String held,
    @Nullable CanaryAttempt attempt,
    @Nullable CanaryAttempt former,
    @Nullable Rejection rejected,
    int attempts,
    List<RolloutObservation> unacknowledged)
    implements CanaryProgressBuilder.With {
  public static final CanaryProgress NONE =
      new CanaryProgress(null, null, null, null, null, 0, List.of());

  /** A revision that is not tried again unless a person asks. */
  public record Rejection(
      String revision, String sourceKey, String rollout, String why, @Nullable String digest) {
    public boolean is(Rendering rendering) {
      return rendering.is(revision, digest, sourceKey);
    }
  }

  public CanaryProgress withNextNumber() {
    return withAttempts(attempts + 1);
  }

  public CanaryProgress rejecting(CanaryAttempt failed, String why) {
    SourceRevision revision = failed.revision();
    String rollout = failed.names().rollout();
    return withAttempt(failed)
        .withRejected(
            new Rejection(revision.id(), revision.sourceKey(), rollout, why, revision.digest()));
  }
}
