package dev.slipway.promotion.rollout;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Durations;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.OnInconclusive;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus.Result;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.Finding;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides how a Rollout goes on. Time alone moves nothing: only a reading or a person does. */
public final class Decider {
  /**
   * What is known at one moment.
   *
   * @param policy none if it does not exist
   * @param round one that has just been read
   * @param approved a person has approved the current step
   */
  public record Facts(
      RolloutSpec spec,
      SubjectReport subject,
      @Nullable PromotionPolicySpec policy,
      @Nullable Round round,
      boolean approved,
      Instant now) {}

  static final String INCONCLUSIVE = "Inconclusive";

  private Decider() {}

  public static Course decide(Course before, Facts facts) {
    Instant now = facts.now();
    RolloutSpec.Ended ended = facts.spec().ended();
    // A pass is overruled if its owner says that the revision never became the stable one.
    if (before.outcome() != null
        && (ended == null || before.outcome().result() != Result.PROMOTED)) {
      return before;
    }
    if (ended != null) {
      return ended.cause() == RolloutSpec.Cause.SUPERSEDED
          ? before.ended(Result.SUPERSEDED, "Superseded", ended.message(), now)
          : before.ended(Result.ROLLED_BACK, "CanaryFailed", ended.message(), now);
    }
    PromotionPolicySpec policy = facts.policy() == null ? before.policy() : facts.policy();
    if (policy == null) {
      return before;
    }
    Course course = under(policy, before);
    Trial trial = course.trial();
    if (trial == null) {
      return facts.subject().reached(course.step())
          ? course.with(Trial.begin(now), course.histories(), course.readings())
          : course;
    }
    Round round = facts.round();
    if (round != null && round.after().equals(trial.readUntil())) {
      return judge(Assessment.add(round, course, policy, trial, facts.spec(), now), policy, facts);
    }
    // After a pause, an approval waits until the canary has been looked at again.
    boolean upToDate = course.nextReading().filter(due -> !due.isAfter(now)).isEmpty();
    return upToDate && approved(course, facts) ? advance(course, now) : course;
  }

  /**
   * A canary that meets its objectives is not given up while only its subject's report is missing.
   */
  static boolean inconclusive(Course course, SubjectReport subject) {
    return course.overdue()
        && (subject.staleBecause() == null || !requireNonNull(course.trial()).passing());
  }

  /** For a course that is overdue. */
  static String whyInconclusive(Course course, SubjectReport subject) {
    return "%s got no verdict in %s. %s"
        .formatted(
            course.place(),
            Durations.format(
                requireNonNull(course.trial()).deadline(requireNonNull(course.policy()))),
            subject.ready(course.step())
                ? requireNonNull(requireNonNull(course.trial()).finding()).message()
                : subject.explain("The canary is not ready"));
  }

  private static Course under(PromotionPolicySpec policy, Course course) {
    PromotionPolicySpec old = course.policy();
    if (old == null) {
      return new Course(policy, policy.steps(), 1, null, Map.of(), List.of(), null);
    }
    boolean sameQuestions =
        old.objectives().equals(policy.objectives())
            && old.prometheus().equals(policy.prometheus());
    return sameQuestions
        ? new Course(
            policy,
            course.steps(),
            course.step(),
            course.trial(),
            course.histories(),
            course.readings(),
            null)
        : new Course(policy, course.steps(), course.step(), null, Map.of(), List.of(), null);
  }

  private static Course judge(Course course, PromotionPolicySpec policy, Facts facts) {
    Trial trial = requireNonNull(course.trial());
    Finding finding = requireNonNull(trial.finding());
    if (finding.verdict() == Verdict.FAIL) {
      return course.ended(
          Result.ROLLED_BACK,
          "ObjectiveFailed",
          course.place() + " failed. " + finding.message(),
          facts.now());
    }
    boolean passed =
        !course.current().approval()
            && trial.passing()
            && course.servedItsTime()
            && facts.subject().ready(course.step());
    if (passed || approved(course, facts)) {
      return advance(course, facts.now());
    }
    if (inconclusive(course, facts.subject())
        && policy.onInconclusive() == OnInconclusive.ROLLBACK) {
      return course.ended(
          Result.ROLLED_BACK, INCONCLUSIVE, whyInconclusive(course, facts.subject()), facts.now());
    }
    return course;
  }

  private static boolean approved(Course course, Facts facts) {
    return facts.approved() && course.current().approval() && facts.subject().ready(course.step());
  }

  private static Course advance(Course course, Instant now) {
    return course.step() == course.steps().size()
        ? course.ended(Result.PROMOTED, "StepsPassed", "Every step has passed", now)
        : new Course(
            course.policy(),
            course.steps(),
            course.step() + 1,
            null,
            course.histories(),
            course.readings(),
            null);
  }
}
