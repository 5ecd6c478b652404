package dev.slipway.promotion.notifier;

import dev.slipway.model.ConditionReason;

/** Why a Notifier does not deliver. */
public enum NotifierReason implements ConditionReason {
  /** A Secret is missing, or lacks a valid key. */
  SECRET_UNUSABLE("Apply the Secret with {KEYS}. Slipway finds it within seconds."),
  /** The webhook did not take a message. */
  MESSAGE_UNDELIVERED(
      "Check the receiver, the Secret's url and webhook.format. To try at once, run: slipway sync notifier {NAME}"),
  /** The git server did not take a commit status. */
  COMMIT_STATUS_UNDELIVERED(
      "Check the server, and that the token may write the repository's statuses. To try at once, run: slipway sync notifier {NAME}");

  private final String advice;

  NotifierReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
