package dev.slipway.promotion.evidence;

import dev.slipway.model.ConditionReason;

/** The reasons for an objective's verdict. A Rollout that does not advance shows the worst. */
public enum ReadingReason implements ConditionReason {
  /** The share of errors is shown to be low enough. */
  WITHIN_BUDGET(ReadingReason.WAIT),
  /** The measured value is between min and max. */
  WITHIN_LIMITS(ReadingReason.WAIT),
  /** The share of errors is shown to be above max. */
  OVER_BUDGET(ReadingReason.WAIT),
  /** The measured value is below min or above max. */
  BREACH(ReadingReason.WAIT),
  /** The requests so far support neither a pass nor a failure. */
  NOT_ENOUGH_EVIDENCE(ReadingReason.WAIT),
  /** Errors come in bursts, so a pass takes more time. */
  AWAITING_BURSTS(ReadingReason.WAIT),
  /** The share of errors is above max, but not yet for longer than a burst. */
  MAY_BE_A_BURST(ReadingReason.WAIT),
  /** The step is within its budget, but its latest readings are not. */
  GETTING_WORSE(ReadingReason.WAIT),
  /** The value is within its limits, but has not made up for earlier breaches. */
  TOO_FEW_PASSES(ReadingReason.WAIT),
  /** The canary has had fewer requests than minSamples. */
  TOO_FEW_SAMPLES("Wait, or send the canary more requests."),
  /** The canary misses the objective, and so does stable. */
  CAUSE_ELSEWHERE("Look at what both tracks depend on."),
  /** The canary's counters did not rise in the last window. */
  NO_TRAFFIC("Check that requests reach the canary."),
  /** The objective or its target is new. */
  NOT_READ("Wait for the next reading."),
  /** The Rollout names nothing to judge. */
  NO_TARGETS("Look at the status of its subject."),
  /** A query uses a variable that has no value for this target. */
  NO_VALUE("An Application has ${pods} and ${namespace}; a MachinePool has ${nodes}."),
  /** A query does not select the canary alone. */
  NOT_OF_THE_CANARY("Select by ${pods}, ${nodes} or ${track}, or set allowBothTracks: true."),
  /** The selector of errors has matched no series for a day. */
  NOTHING_BAD("Check that it selects the counters of errors."),
  /** A query names a metric or a label that Prometheus does not have. */
  UNKNOWN_NAME("Mend the name. If it appears only with the first error, set allowAbsent: true.");

  private static final String WAIT = "Wait for the next readings.";

  private final String advice;

  ReadingReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
