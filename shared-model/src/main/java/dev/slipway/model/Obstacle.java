package dev.slipway.model;

import static java.util.Objects.requireNonNullElse;

import io.soabase.recordbuilder.core.RecordBuilder;

/**
 * Why a resource is not Ready. {@link ConditionReason#because} makes one.
 *
 * @param reason one CamelCase word, for programs
 * @param message what is waited for, or what has failed
 * @param advice what a person can do
 */
@RecordBuilder
public record Obstacle(String reason, String message, String advice)
    implements ObstacleBuilder.With {
  /** That of another resource, for one that waits for it to pass on. */
  public static Obstacle of(Condition condition) {
    return new Obstacle(
        condition.reason(), condition.message(), requireNonNullElse(condition.advice(), ""));
  }

  public boolean is(ConditionReason other) {
    return reason.equals(other.wireName());
  }
}
