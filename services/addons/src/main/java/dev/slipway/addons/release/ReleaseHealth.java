package dev.slipway.addons.release;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.ObjectReadiness;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.context.ObjectWaits;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.model.CommonReason;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Heals a deployed release, and judges it by its workloads and its {@code waitFor} objects. */
final class ReleaseHealth {
  private ReleaseHealth() {}

  static StepState check(
      StepContext context, TrackedItem tracked, Release release, ReleaseRevision deployed) {
    TargetCluster target = context.target();
    DriftHealer drift =
        context
            .cache()
            .get("drift " + deployed.uid(), DriftHealer.class, () -> new DriftHealer(deployed));
    drift.heal(context, tracked, deployed);

    ObjectReadiness readiness = new ObjectReadiness(target);
    readiness.requireWorkloads(drift.objectsToCheck());
    drift.unservedObjects().forEach(readiness::require);
    for (AddonSetSpec.WaitFor object : release.waitFor()) {
      String namespace = requireNonNullElse(object.namespace(), release.namespace());
      readiness.require(
          new ObjectName(object.apiVersion(), object.kind(), namespace, object.name()));
    }
    if (!readiness.awaited().isEmpty()) {
      StepState waiting =
          ObjectWaits.untilReady(context, readiness, tracked.startWaiting(), release.timeout());
      return waiting instanceof StepState.Working && tracked.readyRevision.equals(deployed.uid())
          ? ReleasePods.degraded(context, deployed.uid(), readiness).orElse(waiting)
          : waiting;
    }
    tracked.waitingSince = null;
    tracked.readyRevision = deployed.uid();
    Outcome outcome = Outcome.Applied.of(tracked.ref(), tracked.change, deployed.uid());
    String ready = "revision " + deployed.number() + " is ready";
    return new StepState.Done(
        outcome,
        caveat(context, tracked, drift, ready + ", but ")
            .orElseGet(() -> CommonReason.READY.because(ready)));
  }

  /** What a person should know about a release that is ready. */
  private static Optional<Obstacle> caveat(
      StepContext context, TrackedItem tracked, DriftHealer drift, String prefix) {
    if (!drift.skippedHeals().isEmpty()) {
      String heals = Excerpts.list(drift.skippedHeals(), 3);
      return Optional.of(
          AddonReason.DRIFT_NOT_HEALED.because(
              "%sa heal would %s. Scale it back with kubectl, or give the release that count"
                  .formatted(prefix, heals)));
    }
    List<String> notices =
        Stream.concat(tracked.leftOut.stream(), tracked.notices.stream()).toList();
    if (!notices.isEmpty()) {
      AddonReason reason =
          tracked.leftOut.isEmpty() ? AddonReason.VALUES_MADE_ANEW : AddonReason.CHANGE_LEFT_OUT;
      return Optional.of(
          reason.because(
              "%s%s. To renew all together, run `slipway sync addonset %s --regenerate`"
                  .formatted(prefix, Excerpts.list(notices, 3), context.desired().cliName())));
    }
    return drift.contested().stream()
        .findFirst()
        .map(context.target()::describe)
        .map(
            object ->
                prefix + "something keeps changing " + object + ", so it is not healed for now")
        .map(AddonReason.DRIFT_CONTESTED::because);
  }
}
