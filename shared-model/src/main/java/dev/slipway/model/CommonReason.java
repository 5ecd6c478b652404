package dev.slipway.model;

/** The reasons that a resource of any kind may give. */
public enum CommonReason implements ConditionReason {
  READY(""),
  DELETED(""),
  NOT_OBSERVED("If this lasts, check that the service runs and is ready."),
  SUSPENDED("Run: slipway resume {KIND} {NAME}"),
  CHILD_REFUSED("Mend what the refusal names. Slipway keeps asking."),
  STALE_RECORD("If this lasts, check that the gateway and the service of that kind run."),
  ERROR("Slipway keeps trying. If this lasts, the service's log says more."),
  RESULT_INCOMPLETE(
      "This is a fault of Slipway. The result lists those items as failed, and the run is tried again.");

  private final String advice;

  CommonReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
