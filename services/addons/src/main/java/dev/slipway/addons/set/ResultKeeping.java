package dev.slipway.addons.set;

import static java.util.Objects.requireNonNull;

import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.release.Note;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.Digests;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Work spans many passes. It is told in one apply result, once nothing is under way and if there is
 * news.
 */
final class ResultKeeping {
  private ResultKeeping() {}

  static void publishIfNews(
      Assignment assignment, Progress progress, Map<ApplyRef, StepState> states, Journal journal) {
    if (states.values().stream().anyMatch(StepState.Working.class::isInstance)) {
      return;
    }
    List<Outcome> done = new ArrayList<>();
    List<Outcome> trouble = new ArrayList<>();
    // A wait or a check makes nothing, so it is listed only while it has not passed.
    List<ApplyRef> plan =
        states.keySet().stream()
            .filter(
                ref ->
                    progress.find(ref).isPresent() || !(states.get(ref) instanceof StepState.Done))
            .toList();
    for (ApplyRef ref : plan) {
      StepState state = requireNonNull(states.get(ref));
      (state instanceof StepState.Done ? done : trouble).add(outcome(ref, state));
    }
    String troubleDigest = Digests.of(trouble);
    long generation = assignment.metadata().generation();
    boolean newSpec = generation != progress.reportedGeneration;
    if (!newSpec
        && !progress.syncPending
        && troubleDigest.equals(progress.reportedTrouble)
        && done.stream().allMatch(ResultKeeping::unchanged)) {
      return;
    }
    boolean healed = progress.notes.stream().anyMatch(note -> note.healed);
    ResultRecorder ledger =
        journal.openResult(
            plan, progress.syncPending ? "sync" : newSpec ? "spec" : healed ? "drift" : null);
    done.forEach(ledger::add);
    trouble.forEach(outcome -> ledger.add(withDiagnostics(outcome, progress)));
    progress.reportedGeneration = generation;
    progress.reportedTrouble = troubleDigest;
    progress.syncPending = false;
    for (Outcome outcome : done) {
      Note note = progress.find(outcome.ref()).orElseThrow();
      note.change = Outcome.Change.UNCHANGED;
      note.healed = false;
      if (!(outcome instanceof Outcome.Applied)) {
        progress.notes.remove(note);
      }
    }
  }

  private static Outcome withDiagnostics(Outcome outcome, Progress progress) {
    Findings.Finding finding = progress.findings.get(outcome.ref().key());
    return finding != null && outcome instanceof Outcome.Failed failed
        ? failed.withDiagnostics(finding.diagnosis().lines())
        : outcome;
  }

  private static boolean unchanged(Outcome outcome) {
    return outcome instanceof Outcome.Applied applied
        && applied.action() == Outcome.Change.UNCHANGED;
  }

  private static Outcome outcome(ApplyRef ref, StepState state) {
    if (state instanceof StepState.Done done) {
      return done.outcome();
    }
    if (state instanceof StepState.Held held) {
      return Outcome.NotAttempted.of(ref, held.cause(), held.message());
    }
    return Outcome.Failed.of(ref, state.message(), ((StepState.Failed) state).retryable());
  }
}
