package dev.slipway.reconciler.status;

import dev.slipway.model.ConditionReason;

/** Why an Application with {@code spec.promotion} is not at its source's revision. */
public enum CanaryReason implements ConditionReason {
  CANARY_PENDING(
      "Nothing; it starts when the source, the dependencies and the pre-sync hooks allow."),
  ROUTE_NOT_FOUND(
      "Add the HTTPRoute to the source, or take the field out to split by replica count."),
  TOO_MANY_CANARIES("Change fewer at once, or split the Application."),
  REVISION_REFUSED("Commit a fix. Stable is kept meanwhile."),
  STABLE_UNAVAILABLE("Bring it back. To sync the source with no canary, take spec.promotion out."),
  CANARY_RUNNING("Follow it with: slipway describe rollout {ROLLOUT}"),
  PROMOTING(CANARY_RUNNING.advice),
  RESTORING_STABLE(CANARY_RUNNING.advice),
  WITHDRAWING_CANARY(CANARY_RUNNING.advice),
  REVISION_REJECTED(
      "See why: slipway describe rollout {ROLLOUT}. Commit a fix, or try it again: slipway retry application {NAME}");

  private final String advice;

  CanaryReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
