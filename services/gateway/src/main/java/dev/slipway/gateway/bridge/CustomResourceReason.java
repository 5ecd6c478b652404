package dev.slipway.gateway.bridge;

import dev.slipway.model.ConditionReason;

/** The reasons that a custom resource gives beside those of the Slipway resource behind it. */
public enum CustomResourceReason implements ConditionReason {
  ACCEPTED(""),
  REFUSED("Nothing was stored. " + CustomResourceReason.APPLY_AGAIN),
  CHANGED_ELSEWHERE(CustomResourceReason.APPLY_AGAIN),
  DELETED_ELSEWHERE(CustomResourceReason.APPLY_AGAIN);

  private static final String APPLY_AGAIN =
      "To apply this custom resource again, change it or any of its annotations.";

  private final String advice;

  CustomResourceReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
