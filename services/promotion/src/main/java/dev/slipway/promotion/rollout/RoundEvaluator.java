package dev.slipway.promotion.rollout;

import static java.util.Collections.max;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus.Reading;
import dev.slipway.model.kinds.promotion.RolloutStatus.Readings;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.ObjectiveFinding;
import dev.slipway.promotion.evidence.ObjectiveJudgement;
import dev.slipway.promotion.evidence.ReadingPeriod;
import dev.slipway.promotion.evidence.ReadingReason;
import dev.slipway.promotion.evidence.RolloutEvidence;
import dev.slipway.promotion.evidence.StepEvidence;
import dev.slipway.promotion.evidence.VerdictEstimate;
import dev.slipway.promotion.query.CounterCursor;
import dev.slipway.promotion.query.ObjectiveReading;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** Adds a round to a step's evidence and to the readings that people see. */
final class RoundEvaluator {
  /** Three hours at the default interval. */
  private static final int READINGS_KEPT = 360;

  /** Among all objectives, since each round publishes the whole status. */
  private static final int READINGS_KEPT_IN_ALL = 2400;

  /** A measured objective's outlier may come just before the deadline, and must be made up for. */
  private static final int READINGS_AFTER_AN_OUTLIER = 20;

  private static final ObjectiveReading NOT_READ =
      ObjectiveReading.missing(ReadingReason.NOT_READ.because("it is new, and not read yet"));
  private static final ObjectiveFinding NO_TARGETS =
      ObjectiveFinding.of(
          Verdict.NO_DATA, ReadingReason.NO_TARGETS.because("the Rollout names nothing to judge"));

  private static final Comparator<Judged> WORST_LAST =
      comparingInt((Judged judged) -> judged.judgement().finding().severity())
          .thenComparing(Judged::allowance);

  private record Judged(ObjectiveCheck check, ObjectiveJudgement judgement) {
    /** An undecided one also says how long its evidence should take. */
    ObjectiveFinding finding() {
      ObjectiveFinding found = judgement.finding();
      VerdictEstimate estimate = judgement.estimate();
      boolean waits = found.verdict() == Verdict.UNDECIDED;
      String more = estimate != null && waits ? ". " + estimate.forecast().message() : "";
      return found.withMessage(check.key() + ": " + found.message() + more);
    }

    Duration allowance() {
      return judgement.estimate() == null ? Duration.ZERO : judgement.estimate().allowance();
    }
  }

  private RoundEvaluator() {}

  static RolloutState add(AnalysisRound round, RolloutState state, RolloutSpec spec, Instant now) {
    PromotionPolicySpec policy = requireNonNull(state.policy());
    StepAnalysis analysis = requireNonNull(state.analysis());
    Map<String, StepEvidence> evidence = new HashMap<>();
    Map<String, CounterCursor> cursors = new HashMap<>();
    // A shadow step may leave targets out, and later steps bring them back.
    Map<String, RolloutEvidence> histories = new HashMap<>(state.histories());
    Map<String, Judged> worst = new HashMap<>();
    Duration skipped = Duration.ZERO;
    Duration allowance = Duration.ZERO;
    Duration forOutliers =
        policy.deadline().plus(policy.interval().multipliedBy(READINGS_AFTER_AN_OUTLIER));
    for (ObjectiveCheck check : state.checks(spec)) {
      ObjectiveReading reading = round.results().getOrDefault(check, NOT_READ);
      StepEvidence before = analysis.evidenceOf(check);
      RolloutEvidence history = state.historyOf(check);
      Instant start = analysis.windowStart(check, round.end(), policy.interval());
      RolloutEvidence known = reading.past() == null ? history : history.learning(reading.past());
      ReadingPeriod period = new ReadingPeriod(start, round.end(), policy.interval());
      var judgement =
          ObjectiveJudgement.of(check.objective(), before, known, reading.seen(), period);
      Judged judged = new Judged(check, judgement);
      evidence.put(check.key(), judgement.evidence());
      if (check.objective().counted()) {
        histories.put(check.key(), judgement.history());
      }
      if (reading.hasData()) {
        cursors.put(check.key(), reading.cursor());
        skipped = max(List.of(skipped, Duration.between(before.until(), start)));
      } else if (analysis.cursors().containsKey(check.key())) {
        cursors.put(check.key(), analysis.cursors().get(check.key()));
      }
      allowance =
          max(List.of(allowance, check.objective().counted() ? judged.allowance() : forOutliers));
      worst.merge(check.objective().name(), judged, BinaryOperator.maxBy(WORST_LAST));
    }

    List<Readings> readings = new ArrayList<>();
    List<ObjectiveFinding> findings = new ArrayList<>();
    for (Objective objective : policy.objectives()) {
      Judged judged = worst.get(objective.name());
      if (judged != null) {
        readings.add(extended(state, judged, round.end()));
        findings.add(judged.finding());
      }
    }

    Duration late =
        Duration.between(analysis.judgedAt(), round.end().plus(policy.queryDelay()))
            .minus(policy.interval());
    boolean away = late.compareTo(policy.interval().plus(policy.queryDelay())) > 0;
    Duration unwatched = away ? analysis.unwatched().plus(late) : analysis.unwatched();
    ObjectiveFinding finding =
        findings.stream().max(comparingInt(ObjectiveFinding::severity)).orElse(NO_TARGETS);
    // The deadline moves only while evidence comes in, so a step that gets none still ends in time.
    long extra = analysis.extraSeconds();
    if (finding.verdict() == Verdict.UNDECIDED) {
      Duration watched = Duration.between(analysis.startedAt(), round.end()).minus(unwatched);
      long needed = allowance.minus(policy.deadline()).toSeconds();
      extra = Math.max(0, Math.min(needed, watched.toSeconds()));
    }
    StepAnalysis next =
        new StepAnalysis(
            analysis.startedAt(),
            round.end(),
            now,
            unwatched,
            analysis.unread().plus(skipped),
            extra,
            evidence,
            cursors,
            finding);
    return state.withAnalysis(next).withHistories(histories).withReadings(readings);
  }

  private static Reading reading(Judged judged, Instant at, int step) {
    ObjectiveJudgement.Figures figures = judged.judgement().figures();
    ObjectiveFinding finding = judged.judgement().finding();
    return new Reading(
        at,
        step,
        judged.check().targetName(),
        figures.value(),
        figures.lower(),
        figures.upper(),
        figures.bad(),
        figures.total(),
        figures.stable(),
        finding.verdict(),
        finding.reason(),
        finding.message());
  }

  private static Readings extended(RolloutState state, Judged judged, Instant at) {
    Objective objective = judged.check().objective();
    Optional<Readings> before =
        state.readings().stream().filter(each -> each.name().equals(objective.name())).findFirst();
    List<Reading> earlier = before.map(Readings::readings).orElse(List.of());
    int objectives = requireNonNull(state.policy()).objectives().size();
    int room = Math.min(READINGS_KEPT, READINGS_KEPT_IN_ALL / objectives) - 1;
    Stream<Reading> kept =
        earlier.stream()
            .skip(Math.max(0, earlier.size() - room))
            .map(reading -> reading.message() == null ? reading : reading.withoutMessage());
    VerdictEstimate estimate = judged.judgement().estimate();
    return new Readings(
        objective.name(),
        objective.min(),
        objective.max(),
        Stream.concat(kept, Stream.of(reading(judged, at, state.step()))).toList(),
        estimate == null ? before.map(Readings::forecast).orElse(null) : estimate.forecast());
  }
}
