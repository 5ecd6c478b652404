package dev.slipway.addons.set;

import static java.util.stream.Collectors.joining;

import dev.slipway.addons.diagnosis.Diagnostics;
import dev.slipway.addons.graph.Graph;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.release.Note;
import dev.slipway.common.controller.Report;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Puts the states of a set's steps into one report. */
final class Summary {
  private static final int STEPS_NAMED = 3;

  private Summary() {}

  static Report of(Assignment assignment, Progress progress, Map<ApplyRef, StepState> states) {
    boolean deleting = assignment.metadata().deleting();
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
            + first.advice()
            + (deleting
                ? " To leave the releases where they are: slipway delete "
                    + assignment.argument()
                    + " --orphan"
                : "");
    return Report.waiting(
            deleting ? Status.DELETING : phase(first), first.reason(), message, advice)
        .withDetails(details);
  }

  /** Every step that is wanted, or still to be removed. */
  static AddonSetStatus details(Progress progress, Map<ApplyRef, StepState> states) {
    List<AddonSetStatus.Release> releases = new ArrayList<>();
    List<AddonSetStatus.Step> steps = new ArrayList<>();
    states.forEach(
        (ref, state) -> {
          boolean ready =
              state instanceof StepState.Done done && done.outcome() instanceof Outcome.Applied;
          if (!ready && state instanceof StepState.Done) {
            return;
          }
          Note note = progress.find(ref).orElse(null);
          if (note == null || note.object != null) {
            steps.add(
                new AddonSetStatus.Step(
                    ref.kind(), ref.name(), ready, state.reason(), state.message()));
          } else {
            String version = note.deployed == null ? null : note.deployed.version();
            releases.add(
                new AddonSetStatus.Release(
                    note.name, note.namespace, version, ready, state.reason(), state.message()));
          }
        });
    return new AddonSetStatus(
        releases,
        steps,
        progress.trust.fingerprints(),
        progress.findings.values().stream().map(Findings.Finding::diagnosis).toList());
  }

  /** A sentence, unless the step's message says the same. */
  private static String likelyCause(Progress progress, Map.Entry<ApplyRef, StepState> step) {
    Findings.Finding finding = progress.findings.get(step.getKey().key());
    if (finding == null) {
      return "";
    }
    String cause = finding.diagnosis().lines().get(0).replaceAll("\\.+$", "");
    return (Diagnostics.CAUSE + step.getValue().message()).startsWith(cause) ? "" : cause + ". ";
  }

  /** Causes come before what only waits for them. */
  private static int rank(StepState state) {
    if (state.reason().equals(Graph.DEPENDENCY_FAILED)
        || state.reason().equals(Graph.WAITING_FOR_DEPENDENCY)) {
      return 3;
    }
    return state instanceof StepState.Failed ? 0 : state instanceof StepState.Held ? 1 : 2;
  }

  private static String phase(StepState first) {
    return first instanceof StepState.Failed
        ? "Failed"
        : first instanceof StepState.Held ? "Waiting" : "Installing";
  }
}
