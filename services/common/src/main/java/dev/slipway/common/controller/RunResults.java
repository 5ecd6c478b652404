package dev.slipway.common.controller;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.CommonReason;
import dev.slipway.model.Desired;
import dev.slipway.model.Digests;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Resource;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcomes;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The apply results of a run that are news, so that the newest result stays the last real change
 * however often the resource is woken. A result is news if it wrote something, if a person asked
 * for a sync, if it is the first of a generation, or if what is left unfinished has changed.
 *
 * @param breaches the planned items that got no outcome; they are published as failed
 * @param digest of the generation and of what is unfinished, for the next run to compare with
 */
public record RunResults(
    List<ApplyResult> toPublish, List<String> breaches, @Nullable String digest) {
  private static final String SEPARATOR = ":";

  /**
   * Ends the results of a run.
   *
   * @param trigger for a result that names none
   */
  public static RunResults close(
      Run<?, ?, ?> run,
      List<ResultRecorder> recorders,
      Report report,
      @Nullable String lastDigest,
      String trigger,
      Instant startedAt) {
    List<ResultRecorder> used = recorders.stream().filter(each -> !each.isEmpty()).toList();
    if (used.isEmpty()) {
      return new RunResults(List.of(), List.of(), lastDigest);
    }
    List<String> breaches = new ArrayList<>();
    List<Outcome> unfinished = new ArrayList<>();
    for (ResultRecorder recorder : used) {
      recorder.close(report.readiness().message()).stream()
          .map(ApplyRef::key)
          .forEach(breaches::add);
      if (!recorder.onlyWrites()) {
        unfinished.addAll(recorder.unfinished());
      }
    }
    Resource resource = run.resource().resource();

    // A restored row, or one of release 0.1.0, does not say. Its status knows the generation.
    String before =
        lastDigest != null && lastDigest.contains(SEPARATOR)
            ? lastDigest
            : digestOf(resource.status().observedGeneration(), List.of());
    String digest =
        used.stream().allMatch(ResultRecorder::onlyWrites)
            ? before
            : digestOf(resource.metadata().generation(), unfinished);
    boolean news = run.syncRequested() || !digest.equals(before);

    Desired subject = Desired.of(resource.kind(), resource.metadata(), resource.spec());
    List<ApplyResult> toPublish = new ArrayList<>();
    for (ResultRecorder recorder : used) {
      Outcomes outcomes = recorder.outcomes();
      if ((news && !recorder.onlyWrites()) || recorder.forced() || outcomes.changedAnything()) {
        toPublish.add(
            ApplyResult.of(
                subject,
                recorder.revision(),
                requireNonNullElse(recorder.trigger(), trigger),
                startedAt.truncatedTo(ChronoUnit.MILLIS),
                Instant.now().truncatedTo(ChronoUnit.MILLIS),
                outcomes));
      }
    }
    return new RunResults(toPublish, breaches, digest);
  }

  /** A controller that broke the contract is not believed when it says that all is well. */
  public Report verdictOn(Report report) {
    return breaches.isEmpty()
        ? report
        : Report.retrying(
            "Error",
            CommonReason.RESULT_INCOMPLETE.because(
                "The run did not account for exactly one outcome of "
                    + Excerpts.list(breaches, 1)));
  }

  private static String digestOf(long generation, List<Outcome> unfinished) {
    return generation + SEPARATOR + (unfinished.isEmpty() ? "" : Digests.of(unfinished));
  }
}
