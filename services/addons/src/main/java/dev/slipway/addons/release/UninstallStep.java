package dev.slipway.addons.release;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.context.ObjectWaits;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.helm.run.HelmCommand;
import dev.slipway.helm.run.HelmCommand.Verb;
import dev.slipway.model.apply.Outcome;
import java.util.List;
import java.util.Optional;

/** Uninstalls a release that has left the spec, if this set installed it. */
public record UninstallStep(StepContext context, TrackedItem tracked) {
  /** Stands in for the digest of the inputs, by which failures are counted. */
  private static final String INPUTS = "removal";

  public StepState advance(Optional<StepState> blocked) {
    HelmOperations operations = new HelmOperations(context, tracked);
    HelmOperations.Observed observed = operations.observe();
    ReleaseHistory history = observed.history();
    if (tracked.busy()) {
      return observed.busy().orElseThrow();
    }
    if (!history.exists()) {
      return ObjectWaits.untilDeleted(context, tracked, tracked.timeout)
          .orElseGet(
              () -> StepState.removed(Outcome.Pruned.of(tracked.ref(), tracked.uninstalled)));
    }
    Optional<String> otherSet = context.desired().alsoListedBy(tracked.ref());
    if (otherSet.isPresent()) {
      return StepState.leftInPlace(tracked.ref(), "the AddonSet " + otherSet.get() + " lists it");
    }
    if (!tracked.installed) {
      return StepState.leftInPlace(tracked.ref(), "this set did not install it");
    }
    if (observed.busy().isPresent()) {
      return observed.busy().get();
    }
    Optional<String> loss =
        tracked.approved
            ? Optional.empty()
            : new DataLossCheck(tracked, history, operations.storage()).ofUninstall();
    if (loss.isPresent()) {
      context.askToRemove(
          tracked, "uninstall " + tracked.ref().name() + ", which holds " + loss.get());
      String message = "it holds " + loss.get() + ", so it is uninstalled only after approval";
      return StepState.withheld(
          AddonReason.AWAITING_APPROVAL.because(message, "uninstall", context.desired().cliName()));
    }
    return blocked
        .or(() -> operations.delayed(Verb.UNINSTALL, INPUTS))
        .orElseGet(() -> uninstall(operations, history));
  }

  private StepState uninstall(HelmOperations operations, ReleaseHistory history) {
    // Helm deletes only the latest revision's objects, and then the history that lists the others.
    operations.storage().deleteOrphans(history, (object, live) -> true, context::commit);
    tracked.uninstalled = true;
    tracked.leaving =
        history.possiblyLive().stream()
            .flatMap(revision -> revision.objects().stream())
            .distinct()
            .toList();
    HelmCommand command =
        new HelmCommand(
            Verb.UNINSTALL,
            tracked.namespace,
            tracked.name,
            tracked.timeout,
            List.of(),
            List.of(),
            null,
            null);
    return operations.start(command, history, false, INPUTS, "", ReleaseInputs.valuesIn(history));
  }
}
