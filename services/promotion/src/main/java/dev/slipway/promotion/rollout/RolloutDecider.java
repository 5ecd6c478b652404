package dev.slipway.promotion.rollout;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Durations;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.OnInconclusive;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus.Result;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.ObjectiveFinding;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Decides how a Rollout goes on. Time alone moves nothing: only a reading or a person does. */
public final class RolloutDecider {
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
      @Nullable AnalysisRound round,
      boolean approved,
      Instant now) {}

  private RolloutDecider() {}

  public static RolloutState decide(RolloutState before, Facts facts) {
    Instant now = facts.now();
    RolloutSpec.Ended ended = facts.spec().ended();
    // A pass is overruled if its owner says that the revision never became the stable one.
    if (before.outcome() != null
        && (ended == null || before.outcome().result() != Result.PROMOTED)) {
      return before;
    }
    if (ended != null) {
      return ended.cause() == RolloutSpec.Cause.SUPERSEDED
          ? before.ended(Result.SUPERSEDED, RolloutReason.SUPERSEDED, ended.message(), now)
          : before.ended(Result.ROLLED_BACK, RolloutReason.CANARY_FAILED, ended.message(), now);
    }
    PromotionPolicySpec policy = facts.policy() == null ? before.policy() : facts.policy();
    if (policy == null) {
      return before;
    }
    RolloutState state = withPolicy(policy, facts.spec().stage(), before);
    if (state.spreading() && requireNonNull(facts.spec().stage()).complete()) {
      return advance(state, now).withAnalysis(StepAnalysis.begin(now));
    }
    StepAnalysis analysis = state.analysis();
    if (analysis == null) {
      return facts.subject().reached(state.step())
          ? state.withAnalysis(StepAnalysis.begin(now))
          : state;
    }
    AnalysisRound round = facts.round();
    if (round != null && round.after().equals(analysis.readUntil())) {
      return judge(RoundEvaluator.add(round, state, facts.spec(), now), policy, facts);
    }
    // After a pause, an approval waits until the canary has been looked at again.
    boolean upToDate = state.nextReading().filter(due -> !due.isAfter(now)).isEmpty();
    return upToDate && approved(state, facts) ? advance(state, now) : state;
  }

  /** A passing canary is not given up just because its subject's report is missing. */
  static boolean inconclusive(RolloutState state, SubjectReport subject) {
    return state.overdue()
        && (subject.staleBecause() == null || !requireNonNull(state.analysis()).passing());
  }

  /** For a state that is overdue. */
  static String whyInconclusive(RolloutState state, SubjectReport subject) {
    StepAnalysis analysis = requireNonNull(state.analysis());
    String deadline = Durations.format(analysis.deadline(requireNonNull(state.policy())));
    String why =
        subject.ready(state.step())
            ? requireNonNull(analysis.finding()).message()
            : subject.explain("The canary is not ready");
    return state.place() + " got no verdict in " + deadline + ". " + why;
  }

  private static RolloutState withPolicy(
      PromotionPolicySpec policy, RolloutSpec.@Nullable Stage stage, RolloutState state) {
    PromotionPolicySpec old = state.policy();
    if (old == null) {
      return RolloutState.NEW
          .withPolicy(policy)
          .withSteps(stage == null ? policy.steps() : stage.steps())
          .withOfStage(stage != null);
    }
    boolean sameQueries =
        old.objectives().equals(policy.objectives())
            && old.prometheus().equals(policy.prometheus());
    return sameQueries
        ? state.withPolicy(policy)
        : RolloutState.NEW
            .withPolicy(policy)
            .withSteps(state.steps())
            .withStep(state.step())
            .withOfStage(state.ofStage());
  }

  private static RolloutState judge(RolloutState state, PromotionPolicySpec policy, Facts facts) {
    StepAnalysis analysis = requireNonNull(state.analysis());
    ObjectiveFinding finding = requireNonNull(analysis.finding());
    if (finding.verdict() == Verdict.FAIL) {
      String message = state.place() + " failed. " + finding.message();
      return state.ended(Result.ROLLED_BACK, RolloutReason.OBJECTIVE_FAILED, message, facts.now());
    }
    boolean passed =
        !state.current().approval()
            && !state.spreading()
            && analysis.passing()
            && state.lastedItsDuration()
            && facts.subject().ready(state.step());
    if (passed || approved(state, facts)) {
      return advance(state, facts.now());
    }
    if (inconclusive(state, facts.subject())
        && policy.onInconclusive() == OnInconclusive.ROLLBACK) {
      return state.ended(
          Result.ROLLED_BACK,
          RolloutReason.INCONCLUSIVE,
          whyInconclusive(state, facts.subject()),
          facts.now());
    }
    return state;
  }

  private static boolean approved(RolloutState state, Facts facts) {
    return facts.approved() && state.current().approval() && facts.subject().ready(state.step());
  }

  private static RolloutState advance(RolloutState state, Instant now) {
    return state.step() == state.steps().size()
        ? state.ended(Result.PROMOTED, RolloutReason.STEPS_PASSED, "Every step has passed", now)
        : state.withStep(state.step() + 1).withAnalysis(null);
  }
}
