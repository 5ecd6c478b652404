package dev.slipway.addons.reconcile;

import static java.util.stream.Collectors.joining;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.diagnosis.ClusterDiagnostics;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.plan.DesiredAddons;
import dev.slipway.addons.progress.AddonProgress;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.common.controller.Report;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Builds the report of an AddonSet from the states of its steps. */
final class AddonReports {
  private static final int STEPS_NAMED = 3;

  private AddonReports() {}

  static Report of(DesiredAddons desired, AddonProgress progress, Map<ApplyRef, StepState> states) {
    boolean deleting = desired.metadata().deleting();
    List<Map.Entry<ApplyRef, StepState>> open =
        states.entrySet().stream()
            .filter(entry -> !(entry.getValue() instanceof StepState.Done))
            .sorted(Comparator.comparingInt(entry -> rank(entry.getValue())))
            .toList();
    AddonSetStatus details = details(progress, states);
    if (open.isEmpty()) {
      int count = details.releases().size();
      String message = count == 1 ? "1 release is ready" : count + " releases are ready";
      return (deleting ? Report.deleted() : Report.ready("Ready", message)).withDetails(details);
    }
    StepState first = open.get(0).getValue();
    String message =
        open.stream()
                .limit(STEPS_NAMED)
                .map(entry -> entry.getKey().name() + ": " + entry.getValue().message())
                .collect(joining("; "))
            + (open.size() > STEPS_NAMED ? "; and " + (open.size() - STEPS_NAMED) + " more" : "");
    String advice =
        likelyCause(progress, open.get(0))
            + first.why().advice()
            + (deleting ? " To leave the releases where they are: " + orphanCommand(desired) : "");
    Obstacle why = first.why().withMessage(message).withAdvice(advice);
    return Report.waiting(deleting ? Status.DELETING : phase(first), why).withDetails(details);
  }

  static String orphanCommand(DesiredAddons desired) {
    return "slipway delete addonset " + desired.cliName() + " --orphan";
  }

  /** Lists every step that is in the plan, or still to be removed. */
  static AddonSetStatus details(AddonProgress progress, Map<ApplyRef, StepState> states) {
    List<AddonSetStatus.Release> releases = new ArrayList<>();
    List<AddonSetStatus.Step> steps = new ArrayList<>();
    states.forEach(
        (ref, state) -> {
          boolean ready =
              state instanceof StepState.Done done && done.outcome() instanceof Outcome.Applied;
          if (!ready && state instanceof StepState.Done) {
            return;
          }
          String reason = state.why().reason();
          TrackedItem tracked = progress.find(ref).orElse(null);
          if (tracked == null || tracked.object != null) {
            steps.add(
                new AddonSetStatus.Step(ref.kind(), ref.name(), ready, reason, state.message()));
          } else {
            String version = tracked.deployed == null ? null : tracked.deployed.version();
            releases.add(
                new AddonSetStatus.Release(
                    tracked.name, tracked.namespace, version, ready, reason, state.message()));
          }
        });
    return new AddonSetStatus(
        releases,
        steps,
        progress.hostKeys.fingerprints(),
        progress.diagnoses.values().stream().map(AddonProgress.StepDiagnosis::diagnosis).toList());
  }

  /** The likely cause as a sentence; empty if the step's message says the same. */
  private static String likelyCause(AddonProgress progress, Map.Entry<ApplyRef, StepState> step) {
    AddonProgress.StepDiagnosis known = progress.diagnoses.get(step.getKey().key());
    if (known == null) {
      return "";
    }
    String cause = known.diagnosis().lines().get(0).replaceAll("\\.+$", "");
    return (ClusterDiagnostics.CAUSE + step.getValue().message()).startsWith(cause)
        ? ""
        : cause + ". ";
  }

  /** Sorts root causes before the steps that only wait for them. */
  private static int rank(StepState state) {
    if (state.why().is(AddonReason.DEPENDENCY_FAILED)
        || state.why().is(AddonReason.WAITING_FOR_DEPENDENCY)) {
      return 3;
    }
    return state instanceof StepState.Failed || state.why().is(AddonReason.DEGRADED)
        ? 0
        : state instanceof StepState.Held ? 1 : 2;
  }

  private static String phase(StepState first) {
    if (first.why().is(AddonReason.DEGRADED)) {
      return Status.DEGRADED;
    }
    return first instanceof StepState.Failed
        ? "Failed"
        : first instanceof StepState.Held ? "Waiting" : "Installing";
  }
}
