package dev.slipway.addons.release;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.AddonReason;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.context.StepErrors;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.plan.ReleaseDefinition;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.helm.run.HelmCommand.Verb;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/**
 * Brings one release to what the spec says, from whatever state it is in, and waits for it to be
 * ready.
 */
public record ReleaseStep(StepContext context, TrackedItem tracked, ReleaseDefinition definition) {
  public StepState advance(Optional<StepState> blocked) {
    Release release = definition.release();
    HelmOperations operations = new HelmOperations(context, tracked);
    ReleaseDeployer deployer = new ReleaseDeployer(context, tracked, release, operations);
    HelmOperations.Observed observed = operations.observe();
    if (observed.busy().isPresent()) {
      return observed.busy().get();
    }
    ReleaseHistory history = observed.history();
    Optional<Obstacle> obstacle =
        ChartChangeCheck.obstacle(release.chart(), tracked, history, operations.storage());
    if (obstacle.isPresent()) {
      return StepState.withheld(obstacle.get());
    }
    ReleaseInputs inputs;
    try {
      ReleaseInputs read = ReleaseInputs.read(definition, context.secrets());
      inputs = tracked.regenerate ? read.regenerated() : read;
    } catch (IllegalArgumentException e) {
      return StepErrors.badSecret(context, AddonReason.VALUES_UNAVAILABLE, e);
    }
    context.secretValues().addAll(inputs.secrets(new ReleaseHistory(List.of())));
    TrackedItem.Failure failure = tracked.failure;
    ReleaseRecovery.Decision decision =
        ReleaseRecovery.decide(
            history, failure != null && failure.verb() == Verb.ROLLBACK && failure.error() != null);
    DataLossCheck losses = new DataLossCheck(tracked, history, operations.storage());
    // A rollback deletes what only the bad revision created. If that holds data, upgrade instead.
    if (decision instanceof ReleaseRecovery.RollBack back && losses.allowRollbackTo(back.to())) {
      return operations
          .delayed(Verb.ROLLBACK, inputs.digest())
          .orElseGet(() -> deployer.rollBack(back.to(), inputs, history));
    }
    if (decision instanceof ReleaseRecovery.Deployed current) {
      if (tracked.mayHaveOrphans) {
        BiPredicate<ObjectName, JsonNode> mayDelete =
            (object, live) ->
                losses.lostWith(object, live).isEmpty()
                    || tracked.approvedLosses.contains(
                        UpgradePlan.lossOf(context.target(), tracked, object));
        operations.storage().deleteOrphans(history, mayDelete, context::commit);
        tracked.mayHaveOrphans = false;
      }
      if (!tracked.regenerate && inputs.matches(history, tracked.deployed)) {
        return deployed(current.latest(), inputs);
      }
    }
    Verb verb = decision instanceof ReleaseRecovery.Install ? Verb.INSTALL : Verb.UPGRADE;
    return deployer.installOrUpgrade(verb, inputs, history, blocked);
  }

  private StepState deployed(ReleaseRevision latest, ReleaseInputs inputs) {
    TrackedItem.Deployed known = tracked.deployed;
    // Unpacking a large chart's revision is slow, so do it only for a new one.
    String version =
        known != null && known.revisionUid().equals(latest.uid())
            ? known.version()
            : inputs.versionOf(latest);
    tracked.deployed =
        new TrackedItem.Deployed(latest.uid(), inputs.digest(), inputs.source(), version);
    tracked.failure = null;
    tracked.approvedLosses = List.of();
    return ReleaseHealth.check(context, tracked, definition.release(), latest);
  }
}
