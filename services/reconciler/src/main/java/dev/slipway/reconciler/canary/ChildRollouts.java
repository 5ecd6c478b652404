package dev.slipway.reconciler.canary;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.reconciler.canary.model.CanaryAttempt;
import java.util.Map;
import java.util.Optional;

/** An Application's child Rollouts. A change to one that was read wakes the Application. */
record ChildRollouts(Run<?, ?, ?> run) {
  /** Empty until the Rollout has a status. One for another revision is ignored. */
  Optional<RolloutStatus> status(CanaryAttempt attempt) {
    return run.find(Kinds.ROLLOUT, attempt.names().rollout())
        .filter(rollout -> rollout.spec().canaryRevision().equals(attempt.revision().id()))
        .flatMap(Snapshot::details);
  }

  boolean exists(String name) {
    return run.find(Kinds.ROLLOUT, name).isPresent();
  }

  /** Whether it exists, and has no outcome yet. */
  boolean runs(String name) {
    return run.find(Kinds.ROLLOUT, name)
        .filter(rollout -> rollout.details().map(RolloutStatus::outcome).isEmpty())
        .isPresent();
  }

  /** Whether it exists, and has yet to show that its canary has stopped serving. */
  boolean showsCanary(String name) {
    return run.find(Kinds.ROLLOUT, name)
        .filter(
            rollout ->
                rollout.details().map(RolloutStatus::canary).map(CanaryState::serves).orElse(true))
        .isPresent();
  }

  void request(String name, RolloutSpec spec) {
    run.request(
        ChildResource.owned(
            Kinds.ROLLOUT, name, Map.of(RolloutSpec.SUBJECT_LABEL, run.key().name()), spec));
  }

  void delete(String name) {
    run.requestDeletion(Kinds.ROLLOUT, name);
  }
}
