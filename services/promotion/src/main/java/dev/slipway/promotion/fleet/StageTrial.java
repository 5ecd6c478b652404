package dev.slipway.promotion.fleet;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A release that is on its way through a stage.
 *
 * @param clusters those that the release changes, and that the stage is judged by
 * @param begun a cluster has been given the release, so no other is enrolled
 * @param movedAt when a cluster last took the release, or became healthy on it
 * @param verifyingSince when all of them first ran it
 * @param complete all of them are among the Rollout's targets
 * @param stuck it waits for a person or a cluster, so a later release may take its place
 */
@RecordBuilder
record StageTrial(
    int release,
    Instant startedAt,
    Set<String> clusters,
    boolean approved,
    boolean begun,
    Instant movedAt,
    @Nullable Instant verifyingSince,
    boolean complete,
    boolean stuck)
    implements StageTrialBuilder.With {

  static StageTrial of(int release, Instant now) {
    return new StageTrial(release, now, Set.of(), false, false, now, null, false, false);
  }
}
