package dev.slipway.reconciler.canary.model;

import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.reconciler.source.Rendering;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stored for an Application that has, or had, {@code spec.promotion}.
 *
 * @param stable the last revision that was let through
 * @param held the source's revision, while stable stands in for it
 * @param former one that is over, until its Rollout has heard how
 * @param attempts how many have begun
 * @param unacknowledged the last observations of attempts that are over, until their Rollouts show
 *     them
 */
@RecordBuilder
public record CanaryNotes(
    @Nullable Revision stable,
    @Nullable String held,
    @Nullable Attempt attempt,
    @Nullable Attempt former,
    @Nullable Rejection rejected,
    int attempts,
    List<RolloutObservation> unacknowledged)
    implements CanaryNotesBuilder.With {
  public static final CanaryNotes NONE =
      new CanaryNotes(null, null, null, null, null, 0, List.of());

  /** A revision that is not tried again unless a person asks. */
  public record Rejection(
      String revision, String sourceKey, String rollout, String why, @Nullable String digest) {
    public boolean is(Rendering rendering) {
      return (revision.equals(rendering.revision()) || rendering.digest().equals(digest))
          && sourceKey.equals(rendering.sourceKey());
    }
  }

  public CanaryNotes holding(@Nullable String revision) {
    return withHeld(revision);
  }

  public CanaryNotes beginning(Attempt first) {
    return withAttempt(first).skippingANumber();
  }

  public CanaryNotes skippingANumber() {
    return withAttempts(attempts + 1);
  }

  public CanaryNotes rejecting(Attempt failed, String why) {
    Revision revision = failed.revision();
    return withAttempt(failed)
        .withRejected(
            new Rejection(
                revision.id(),
                revision.sourceKey(),
                failed.names().rollout(),
                why,
                revision.digest()));
  }

  public CanaryNotes forgiving() {
    return withRejected(null);
  }
}
