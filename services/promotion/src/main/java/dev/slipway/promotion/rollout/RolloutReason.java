package dev.slipway.promotion.rollout;

import dev.slipway.model.ConditionReason;

/** The reasons in a Rollout's conditions and its outcome, beside those of its readings. */
public enum RolloutReason implements ConditionReason {
  /** The PromotionPolicy does not exist. */
  POLICY_NOT_FOUND("Apply it, or mend promotion.policyRef of {SUBJECT}."),
  /** The canary does not have this step's traffic yet. */
  STEP_NOT_REACHED("Run: slipway describe {SUBJECT} -n {NAMESPACE}"),
  /** The canary is not ready, or its Application or MachinePool has not said so. */
  CANARY_NOT_READY("Run: slipway describe {SUBJECT} -n {NAMESPACE}"),
  /** The canary has passed, and serves until stable runs its revision. */
  AWAITING_STABLE("Run: slipway describe {SUBJECT} -n {NAMESPACE}"),
  /** The step has had no reading yet. */
  AWAITING_READING("Wait."),
  /** The step meets its objectives, and its duration is not over. */
  AWAITING_DURATION("Wait, or skip the rest with: slipway promote {NAME} -n {NAMESPACE}"),
  /** The step waits for a person. */
  AWAITING_APPROVAL(
      "Run: slipway approve rollout {NAME} -n {NAMESPACE}, or slipway abort {NAME} -n {NAMESPACE}"),
  /** The step reached its deadline without a verdict. */
  INCONCLUSIVE(
      "Run: slipway promote {NAME} -n {NAMESPACE}, or slipway abort {NAME} -n {NAMESPACE}"),
  /** Every step has passed. */
  STEPS_PASSED(""),
  /** A person promoted the canary. */
  PROMOTED_BY_HAND(""),
  /** The canary failed an objective. */
  OBJECTIVE_FAILED("Make a new revision, or run: slipway retry {SUBJECT} -n {NAMESPACE}"),
  /** Its Application or MachinePool gave the canary up. */
  CANARY_FAILED("Make a new revision, or run: slipway retry {SUBJECT} -n {NAMESPACE}"),
  /** A person aborted the Rollout. */
  ABORTED("Make a new revision, or run: slipway retry {SUBJECT} -n {NAMESPACE}"),
  /** Its Application or MachinePool asks for something else now. */
  SUPERSEDED("Look at the newest Rollout of {SUBJECT}."),
  /** A webhook did not get an event. */
  WEBHOOK_FAILED("");

  private final String advice;

  RolloutReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
