package dev.slipway.promotion.rollout;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.HeldPlan;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Step;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.promotion.RolloutStatus.Outcome;
import dev.slipway.model.kinds.promotion.RolloutStatus.Readings;
import dev.slipway.model.kinds.promotion.RolloutStatus.Result;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.promotion.evidence.History;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that is remembered of a Rollout. It commits with the status, so a restart goes on from here.
 *
 * @param policy the last version that was seen; none before it is found
 * @param step counts from 1
 * @param trial none until the step is reached
 * @param histories what goes on from step to step, by {@link Check#key}
 */
public record Course(
    @Nullable PromotionPolicySpec policy,
    List<Step> steps,
    int step,
    @Nullable Trial trial,
    Map<String, History> histories,
    List<Readings> readings,
    @Nullable Outcome outcome) {
  public static final Course NEW = new Course(null, List.of(), 1, null, Map.of(), List.of(), null);

  /** When the next round may begin; empty while there is nothing to read. */
  public Optional<Instant> nextReading() {
    return policy == null || trial == null || outcome != null || !hasTraffic()
        ? Optional.empty()
        : Optional.of(trial.readUntil().plus(policy.interval()).plus(policy.queryDelay()));
  }

  public List<Check> checks(RolloutSpec spec) {
    return policy == null
        ? List.of()
        : spec.targets().stream()
            .flatMap(target -> policy.objectives().stream().map(each -> new Check(each, target)))
            .toList();
  }

  /** What a person is asked to approve, if anything. */
  Optional<HeldPlan> approval(RolloutSpec spec) {
    if (trial == null || outcome != null || !current().approval()) {
      return Optional.empty();
    }
    String then = step == steps.size() ? "promote it" : "go on to step " + (step + 1);
    return Optional.of(
        HeldPlan.of(
            place() + " waits for approval",
            List.of("Approve revision " + spec.canaryRevision() + ", and " + then)));
  }

  /** Whether the step has been read for as long as its duration asks. */
  boolean servedItsTime() {
    return trial != null
        && trial.lasted(
            requireNonNullElse(current().duration(), Duration.ZERO).plus(trial.unread()));
  }

  /**
   * A person may take any time to approve, and a step that meets its objectives may serve out its
   * time.
   */
  boolean overdue() {
    return policy != null
        && trial != null
        && !current().approval()
        && trial.lasted(trial.deadline(policy).plus(trial.unwatched()))
        && (servedItsTime() || !trial.passing());
  }

  History historyOf(Check check) {
    return histories.getOrDefault(check.key(), History.NONE);
  }

  Step current() {
    return steps.get(step - 1);
  }

  String place() {
    return "Step " + step + " of " + steps.size();
  }

  /** An approval keeps the traffic of the step before. */
  Wanted wanted() {
    return steps.subList(0, step).stream()
        .filter(each -> !each.approval())
        .reduce((earlier, later) -> later)
        .map(last -> new Wanted(step, last.weight() == null ? 0 : last.weight(), last.shadow()))
        .orElseGet(() -> new Wanted(step, 0, false));
  }

  RolloutStatus status(CanaryState canary) {
    return new RolloutStatus(
        steps,
        steps.isEmpty() ? null : wanted(),
        trial == null ? null : trial.startedAt(),
        readings,
        outcome,
        canary);
  }

  Course with(Trial newTrial, Map<String, History> newHistories, List<Readings> newReadings) {
    return new Course(policy, steps, step, newTrial, newHistories, newReadings, outcome);
  }

  Course ended(Result result, String reason, String message, Instant now) {
    return new Course(
        policy, steps, step, trial, histories, readings, new Outcome(result, reason, message, now));
  }

  private boolean hasTraffic() {
    return wanted().weight() > 0 || wanted().shadow();
  }
}
