package dev.slipway.reconciler.canary.model;

import dev.slipway.reconciler.source.Rendering;
import org.jspecify.annotations.Nullable;

/**
 * What is stored for an Application that has, or had, {@code spec.promotion}.
 *
 * @param stable the last revision that was let through
 * @param held the source's revision, while stable stands in for it
 * @param former one that is over, until its Rollout has heard how
 * @param attempts how many have begun
 */
public record CanaryNotes(
    @Nullable Revision stable,
    @Nullable String held,
    @Nullable Attempt attempt,
    @Nullable Attempt former,
    @Nullable Rejection rejected,
    int attempts) {
  public static final CanaryNotes NONE = new CanaryNotes(null, null, null, null, null, 0);

  /** A revision that is not tried again unless a person asks. */
  public record Rejection(
      String revision, String sourceKey, String rollout, String why, @Nullable String digest) {
    public boolean is(Rendering rendering) {
      return (revision.equals(rendering.revision()) || rendering.digest().equals(digest))
          && sourceKey.equals(rendering.sourceKey());
    }
  }

  public CanaryNotes withStable(@Nullable Revision next) {
    return new CanaryNotes(next, held, attempt, former, rejected, attempts);
  }

  public CanaryNotes holding(@Nullable String revision) {
    return new CanaryNotes(stable, revision, attempt, former, rejected, attempts);
  }

  public CanaryNotes with(@Nullable Attempt next) {
    return new CanaryNotes(stable, held, next, former, rejected, attempts);
  }

  public CanaryNotes beginning(Attempt first) {
    return new CanaryNotes(stable, held, first, former, rejected, attempts + 1);
  }

  public CanaryNotes skippingANumber() {
    return new CanaryNotes(stable, held, attempt, former, rejected, attempts + 1);
  }

  public CanaryNotes rejecting(Attempt failed, String why) {
    Revision revision = failed.revision();
    return new CanaryNotes(
        stable,
        held,
        failed,
        former,
        new Rejection(
            revision.id(), revision.sourceKey(), failed.names().rollout(), why, revision.digest()),
        attempts);
  }

  public CanaryNotes withFormer(@Nullable Attempt ended) {
    return new CanaryNotes(stable, held, attempt, ended, rejected, attempts);
  }

  public CanaryNotes forgiving() {
    return new CanaryNotes(stable, held, attempt, former, null, attempts);
  }
}
