package dev.slipway.model;

import static java.util.Objects.requireNonNullElse;

/**
 * Why a resource is not Ready. {@link ConditionReason#because} makes one.
 *
 * @param reason one CamelCase word, for programs
 * @param message what is waited for, or what has failed
 * @param advice what a person can do
 */
public record Obstacle(String reason, String message, String advice) {
  /** That of another resource, for one that waits for it to pass on. */
  public static Obstacle of(Condition condition) {
    return new Obstacle(
        condition.reason(), condition.message(), requireNonNullElse(condition.advice(), ""));
  }

  public Obstacle withMessage(String newMessage) {
    return new Obstacle(reason, newMessage, advice);
  }

  /** For a case that needs other advice than its reason's own. */
  public Obstacle withAdvice(String newAdvice) {
    return new Obstacle(reason, message, newAdvice);
  }

  public boolean is(ConditionReason other) {
    return reason.equals(other.wireName());
  }
}
