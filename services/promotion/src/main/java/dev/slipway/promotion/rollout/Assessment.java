package dev.slipway.promotion.rollout;

import static java.util.Collections.max;
import static java.util.Comparator.comparingInt;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus.Reading;
import dev.slipway.model.kinds.promotion.RolloutStatus.Readings;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.Evidence;
import dev.slipway.promotion.evidence.Finding;
import dev.slipway.promotion.evidence.History;
import dev.slipway.promotion.evidence.Judgement;
import dev.slipway.promotion.evidence.Observation;
import dev.slipway.promotion.evidence.Pace;
import dev.slipway.promotion.evidence.Period;
import dev.slipway.promotion.reading.Bookmark;
import dev.slipway.promotion.reading.Readout;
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
final class Assessment {
  private static final int READINGS_KEPT = 10;

  /** A measured objective's outlier may come just before the deadline, and must be made up for. */
  private static final int READINGS_AFTER_AN_OUTLIER = 20;

  private static final Readout NOT_READ =
      Readout.of(
          new Observation.Missing(
              "NotRead", "it is new, and not read yet", "Wait for the next reading."));
  private static final Finding NO_TARGETS =
      new Finding(
          Verdict.NO_DATA,
          "NoTargets",
          "the Rollout names nothing to judge",
          "Look at the status of its subject.");

  private static final Comparator<Judged> WORST_LAST =
      comparingInt((Judged judged) -> judged.judgement().finding().gravity())
          .thenComparing(Judged::allowance);

  private record Judged(Check check, Judgement judgement) {
    /** One that waits for evidence says for how long. */
    Finding finding() {
      Finding found = judgement.finding().about(check.key());
      Pace pace = judgement.pace();
      return pace == null || found.verdict() != Verdict.UNDECIDED
          ? found
          : new Finding(
              found.verdict(),
              found.reason(),
              found.message() + ". " + pace.forecast().message(),
              found.advice());
    }

    Duration allowance() {
      return judgement.pace() == null ? Duration.ZERO : judgement.pace().allowance();
    }
  }

  private Assessment() {}

  static Course add(
      Round round,
      Course course,
      PromotionPolicySpec policy,
      Trial trial,
      RolloutSpec spec,
      Instant now) {
    Map<String, Evidence> evidence = new HashMap<>();
    Map<String, Bookmark> bookmarks = new HashMap<>();
    // A mirror's step may leave targets out, and later steps bring them back.
    Map<String, History> histories = new HashMap<>(course.histories());
    Map<String, Judged> gravest = new HashMap<>();
    Duration skipped = Duration.ZERO;
    Duration allowance = Duration.ZERO;
    for (Check check : course.checks(spec)) {
      Readout readout = round.readouts().getOrDefault(check, NOT_READ);
      Evidence before = trial.evidenceOf(check);
      History history = course.historyOf(check);
      Instant start = trial.windowStart(check, round.end(), policy.interval());
      Judged judged =
          new Judged(
              check,
              Judgement.of(
                  check.objective(),
                  before,
                  readout.past() == null ? history : history.knowing(readout.past()),
                  readout.seen(),
                  new Period(start, round.end(), policy.interval())));
      evidence.put(check.key(), judged.judgement().evidence());
      if (check.objective().counted()) {
        histories.put(check.key(), judged.judgement().history());
      }
      if (readout.hasData()) {
        bookmarks.put(check.key(), readout.bookmark());
        skipped = max(List.of(skipped, Duration.between(before.until(), start)));
      } else if (trial.bookmarks().containsKey(check.key())) {
        bookmarks.put(check.key(), trial.bookmarks().get(check.key()));
      }
      allowance =
          max(
              List.of(
                  allowance,
                  check.objective().counted()
                      ? judged.allowance()
                      : policy
                          .deadline()
                          .plus(policy.interval().multipliedBy(READINGS_AFTER_AN_OUTLIER))));
      gravest.merge(check.objective().name(), judged, BinaryOperator.maxBy(WORST_LAST));
    }

    List<Readings> readings = new ArrayList<>();
    List<Finding> findings = new ArrayList<>();
    for (Objective objective : policy.objectives()) {
      Judged judged = gravest.get(objective.name());
      if (judged != null) {
        readings.add(extended(course, judged, round.end()));
        findings.add(judged.finding());
      }
    }

    Duration late =
        Duration.between(trial.judgedAt(), round.end().plus(policy.queryDelay()))
            .minus(policy.interval());
    boolean away = late.compareTo(policy.interval().plus(policy.queryDelay())) > 0;
    Duration unwatched = away ? trial.unwatched().plus(late) : trial.unwatched();
    Finding finding = findings.stream().max(comparingInt(Finding::gravity)).orElse(NO_TARGETS);
    // The deadline moves only while evidence comes in, so a step that gets none still ends in time.
    long extra = trial.extraSeconds();
    if (finding.verdict() == Verdict.UNDECIDED) {
      Duration watched = Duration.between(trial.startedAt(), round.end()).minus(unwatched);
      extra =
          Math.max(
              0, Math.min(allowance.minus(policy.deadline()).toSeconds(), watched.toSeconds()));
    }
    return course.with(
        new Trial(
            trial.startedAt(),
            round.end(),
            now,
            unwatched,
            trial.unread().plus(skipped),
            extra,
            evidence,
            bookmarks,
            finding),
        histories,
        readings);
  }

  private static Reading reading(Judged judged, Instant at, int step) {
    Judgement.Figures figures = judged.judgement().figures();
    Finding finding = judged.judgement().finding();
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

  private static Readings extended(Course course, Judged judged, Instant at) {
    Objective objective = judged.check().objective();
    Optional<Readings> before =
        course.readings().stream().filter(each -> each.name().equals(objective.name())).findFirst();
    List<Reading> earlier = before.map(Readings::readings).orElse(List.of());
    Stream<Reading> kept =
        earlier.stream()
            .skip(Math.max(0, earlier.size() - READINGS_KEPT + 1))
            .map(Reading::withoutMessage);
    Pace pace = judged.judgement().pace();
    return new Readings(
        objective.name(),
        objective.min(),
        objective.max(),
        Stream.concat(kept, Stream.of(reading(judged, at, course.step()))).toList(),
        pace == null ? before.map(Readings::forecast).orElse(null) : pace.forecast());
  }
}
