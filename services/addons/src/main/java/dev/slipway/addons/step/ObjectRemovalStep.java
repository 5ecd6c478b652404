package dev.slipway.addons.step;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.AddonReason;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.context.ObjectWaits;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.model.apply.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Deletes an object that has left the spec, if this set created it. */
public record ObjectRemovalStep(StepContext context, TrackedItem tracked, ObjectName object) {
  private static final Duration DELETION_TIMEOUT = Duration.ofMinutes(10);

  public static boolean needsApproval(TrackedItem tracked, JsonNode live, TargetCluster target) {
    return !tracked.approved
        && (SyncOption.KEEP.isIn(live) || target.data().lostWith(live, false).isPresent());
  }

  public StepState advance(Optional<StepState> blocked) {
    JsonNode live = context.target().read(object).orElse(null);
    if (live == null) {
      return gone();
    }
    tracked.installed = ManifestStep.createdBy(context.setUid(), live);
    Optional<String> otherSet = context.desired().alsoListedBy(tracked.ref());
    if (otherSet.isPresent()) {
      return StepState.leftInPlace(tracked.ref(), "the AddonSet " + otherSet.get() + " lists it");
    }
    if (!tracked.installed) {
      boolean namespace = object.kind().equals("Namespace");
      return StepState.leftInPlace(
          tracked.ref(), namespace ? "a namespace is never deleted" : "this set did not make it");
    }
    if (needsApproval(tracked, live, context.target())) {
      context.askToRemove(tracked, "delete the " + object.kind() + " " + tracked.ref().name());
      String message = "it holds data or others depend on it, so it is deleted only after approval";
      return StepState.withheld(
          AddonReason.AWAITING_APPROVAL.because(message, "delete", context.desired().cliName()));
    }
    if (blocked.isPresent()) {
      return blocked.get();
    }
    tracked.uninstalled = true;
    context.commit();
    context.target().delete(object, live);
    tracked.leaving = List.of(object);
    return ObjectWaits.untilDeleted(context, tracked, DELETION_TIMEOUT).orElseGet(this::gone);
  }

  private StepState gone() {
    return StepState.removed(Outcome.Pruned.of(tracked.ref(), tracked.uninstalled));
  }
}
