package dev.slipway.addons.reconcile;

import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.progress.AddonProgress;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import java.util.List;
import java.util.Map;

/**
 * Records the apply result of an AddonSet. Its work spans many runs, so the changes are collected
 * in the progress, and recorded once no step is under way.
 */
final class AddonResults {
  private AddonResults() {}

  static void record(Run<?, ?, ?> run, AddonProgress progress, Map<ApplyRef, StepState> states) {
    if (states.values().stream().anyMatch(StepState.Working.class::isInstance)) {
      return;
    }
    ResultRecorder result = run.plan(List.of());
    // The sync or the new generation may have arrived in an earlier run, which recorded nothing.
    if (progress.syncPending || run.metadata().generation() != progress.reportedGeneration) {
      result.publishAnyway();
      result.triggeredBy(progress.syncPending ? "sync" : "spec");
    } else if (progress.items.stream().anyMatch(tracked -> tracked.healed)) {
      result.triggeredBy("drift");
    }
    progress.syncPending = false;
    progress.reportedGeneration = run.metadata().generation();
    states.forEach(
        (ref, state) -> {
          if (state instanceof StepState.Done done) {
            // A wait or a check creates nothing, so it is listed only until it has passed.
            progress
                .find(ref)
                .ifPresent(tracked -> recordDone(result, progress, tracked, done.outcome()));
          } else if (state instanceof StepState.Held held) {
            result.notAttempted(ref, held.cause(), held.message());
          } else if (state instanceof StepState.Failed failed) {
            AddonProgress.StepDiagnosis known = progress.diagnoses.get(ref.key());
            List<String> lines = known == null ? List.of() : known.diagnosis().lines();
            result.add(
                Outcome.Failed.of(ref, failed.message(), failed.retryable())
                    .withDiagnostics(lines));
          }
        });
  }

  private static void recordDone(
      ResultRecorder result, AddonProgress progress, TrackedItem tracked, Outcome outcome) {
    result.add(outcome);
    tracked.change = Outcome.Change.UNCHANGED;
    tracked.healed = false;
    if (!(outcome instanceof Outcome.Applied)) {
      // It has left the set. That is news even if it stays in the cluster.
      result.settled(tracked.ref());
      result.publishAnyway();
      progress.items.remove(tracked);
    }
  }
}
