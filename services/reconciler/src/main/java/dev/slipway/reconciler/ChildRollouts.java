package dev.slipway.reconciler;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.reconciler.canary.model.Attempt;
import dev.slipway.reconciler.canary.model.Rollouts;
import dev.slipway.reconciler.state.Progress;
import java.util.Map;
import java.util.Optional;

/** An Application's Rollouts, as children that the gateway keeps for it. */
record ChildRollouts(Run<ApplicationSpec, ApplicationStatus, Progress> run) implements Rollouts {
  // Another revision's verdict must never count.
  @Override
  public Optional<RolloutStatus> status(Attempt attempt) {
    return run.find(Kinds.ROLLOUT, attempt.names().rollout())
        .filter(rollout -> rollout.spec().canaryRevision().equals(attempt.revision().id()))
        .flatMap(Snapshot::details);
  }

  @Override
  public boolean exists(String name) {
    return run.find(Kinds.ROLLOUT, name).isPresent();
  }

  @Override
  public boolean runs(String name) {
    return run.find(Kinds.ROLLOUT, name)
        .filter(rollout -> rollout.details().map(RolloutStatus::outcome).isEmpty())
        .isPresent();
  }

  @Override
  public boolean showsCanary(String name) {
    return run.find(Kinds.ROLLOUT, name)
        .filter(
            rollout ->
                rollout.details().map(RolloutStatus::canary).map(CanaryState::serves).orElse(true))
        .isPresent();
  }

  @Override
  public void request(String name, RolloutSpec spec) {
    run.request(
        ChildResource.owned(
            Kinds.ROLLOUT, name, Map.of(RolloutSpec.SUBJECT_LABEL, run.key().name()), spec));
  }

  @Override
  public void delete(String name) {
    run.requestDeletion(Kinds.ROLLOUT, name);
  }
}
