package dev.slipway.promotion.rollout;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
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
import dev.slipway.promotion.evidence.RolloutEvidence;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Rollout's stored state. It commits with the status, so a restart goes on from here.
 *
 * @param policy the last version that was seen; none before it is found
 * @param ofStage it judges a Fleet's stage
 * @param step counts from 1
 * @param analysis none until the step is reached
 * @param histories what goes on from step to step, by {@link ObjectiveCheck#key}
 */
@RecordBuilder
public record RolloutState(
    @Nullable PromotionPolicySpec policy,
    List<Step> steps,
    boolean ofStage,
    int step,
    @JsonProperty("trial") @Nullable StepAnalysis analysis,
    Map<String, RolloutEvidence> histories,
    List<Readings> readings,
    @Nullable Outcome outcome)
    implements RolloutStateBuilder.With {
  public static final RolloutState NEW =
      new RolloutState(null, List.of(), false, 1, null, Map.of(), List.of(), null);

  /** When the next round may begin; empty while there is nothing to read. */
  public Optional<Instant> nextReading() {
    return policy == null || analysis == null || outcome != null || !hasTraffic()
        ? Optional.empty()
        : Optional.of(analysis.readUntil().plus(policy.interval()).plus(policy.queryDelay()));
  }

  public List<ObjectiveCheck> checks(RolloutSpec spec) {
    return policy == null
        ? List.of()
        : spec.targets().stream()
            .flatMap(
                target ->
                    policy.objectives().stream().map(each -> new ObjectiveCheck(each, target)))
            .toList();
  }

  /** What a person is asked to approve, if anything. */
  Optional<HeldPlan> approval(RolloutSpec spec) {
    if (analysis == null || outcome != null || !current().approval()) {
      return Optional.empty();
    }
    String then = step == steps.size() ? "promote it" : "go on to step " + (step + 1);
    return Optional.of(
        HeldPlan.of(
            place() + " waits for approval",
            List.of("Approve revision " + spec.canaryRevision() + ", and " + then)));
  }

  /** Whether the step has been read for as long as its duration asks. */
  boolean lastedItsDuration() {
    return analysis != null
        && analysis.lasted(
            requireNonNullElse(current().duration(), Duration.ZERO).plus(analysis.unread()));
  }

  /**
   * Whether the step is past its deadline. An approval has none, and a step that meets its
   * objectives may last for its whole duration. So may any of a stage, which can be longer than the
   * deadline.
   */
  boolean overdue() {
    return policy != null
        && analysis != null
        && !current().approval()
        && !spreading()
        && analysis.lasted(analysis.deadline(policy).plus(analysis.unwatched()))
        && (lastedItsDuration() || (!analysis.passing() && !ofStage));
  }

  /** A stage's release is still reaching its clusters, so it can fail but not pass. */
  boolean spreading() {
    return ofStage && step == 1;
  }

  RolloutEvidence historyOf(ObjectiveCheck check) {
    return histories.getOrDefault(check.key(), RolloutEvidence.NONE);
  }

  Step current() {
    return steps.get(step - 1);
  }

  String place() {
    return ofStage ? "The stage" : "Step " + step + " of " + steps.size();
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
        analysis == null ? null : analysis.startedAt(),
        readings,
        outcome,
        canary);
  }

  RolloutState ended(Result result, RolloutReason reason, String message, Instant now) {
    return withOutcome(new Outcome(result, reason.wireName(), message, now));
  }

  private boolean hasTraffic() {
    return wanted().weight() > 0 || wanted().shadow();
  }
}
