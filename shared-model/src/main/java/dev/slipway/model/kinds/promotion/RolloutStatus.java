package dev.slipway.model.kinds.promotion;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the promotion service has decided; {@link RolloutSpec} has the protocol. An owner acts on
 * {@link #outcome} and {@link #wanted}, not on the phase, which also shows passing faults.
 *
 * @param steps those of the policy when the Rollout began
 * @param wanted the current step; none before the policy is found. After the end it stays as the
 *     last step, and asks for nothing
 * @param stepStartedAt when the current step was reached
 * @param canary what its owner last reported
 */
public record RolloutStatus(
    List<PromotionPolicySpec.Step> steps,
    @Nullable Wanted wanted,
    @Nullable Instant stepStartedAt,
    List<Readings> objectives,
    @Nullable Outcome outcome,
    @Nullable CanaryState canary) {
  public static final String PROGRESSING = "Progressing";

  /** The phase of one that has passed, until stable runs its revision. */
  public static final String PROMOTING = "Promoting";

  /** The phase of one that waits for a person. */
  public static final String PAUSED = "Paused";

  /**
   * The traffic that the canary is to get.
   *
   * @param step counts from 1, and never goes back
   * @param weight in percent; 0 under a mirror, and at an approval that comes first
   * @param shadow the canary gets a copy of the requests, and its answers are dropped
   */
  public record Wanted(int step, int weight, boolean shadow) {}

  /**
   * How it ended.
   *
   * @param reason one CamelCase word, for programs
   */
  public record Outcome(Result result, String reason, String message, Instant at) {}

  /** The phases that are final. */
  public enum Result {
    @JsonProperty("Promoted")
    PROMOTED,
    @JsonProperty("RolledBack")
    ROLLED_BACK,
    @JsonProperty("Superseded")
    SUPERSEDED;

    public String phase() {
      return Json.tree(this).asText();
    }
  }

  /**
   * An objective with its limits and its latest readings, oldest first.
   *
   * @param forecast of a counted objective, for the target that fares worst
   */
  public record Readings(
      String name,
      @Nullable Double min,
      @Nullable Double max,
      List<Reading> readings,
      @Nullable Forecast forecast) {}

  /**
   * How a service's errors come, and the time that a verdict therefore takes.
   *
   * @param past how much of stable's past that was learnt from
   * @param expected how long the step's evidence is expected to take, from the step's start
   * @param message says all that in a sentence
   */
  public record Forecast(ErrorPattern errors, Duration past, Duration expected, String message) {}

  /** How errors are spread over time. */
  public enum ErrorPattern {
    @JsonProperty("Steady")
    STEADY,
    /** Stable's errors, or the canary's own, come in bursts. */
    @JsonProperty("Bursty")
    BURSTY,
    /** Stable has too little past to tell, and the canary has shown no burst. */
    @JsonProperty("Unknown")
    UNKNOWN
  }

  /**
   * One window of one objective. For a counted objective the figures cover the step so far.
   *
   * @param at the window's end
   * @param target the one that fares worst, as namespace/name or a pool's name
   * @param value the share that is bad, or what was measured
   * @param lower with {@code upper}, the bounds on the true share
   * @param stable the stable track's value
   * @param reason one CamelCase word, for programs
   * @param message only the newest reading keeps one
   */
  public record Reading(
      Instant at,
      int step,
      String target,
      @Nullable Double value,
      @Nullable Double lower,
      @Nullable Double upper,
      @Nullable Long bad,
      @Nullable Long total,
      @Nullable Double stable,
      Verdict verdict,
      String reason,
      @Nullable String message) {
    public Reading withoutMessage() {
      return new Reading(
          at, step, target, value, lower, upper, bad, total, stable, verdict, reason, null);
    }
  }

  /** What an objective says after a reading. */
  public enum Verdict {
    @JsonProperty("Pass")
    PASS,
    /** There is data, but not enough to tell. */
    @JsonProperty("Undecided")
    UNDECIDED,
    /** The window gave nothing to judge. */
    @JsonProperty("NoData")
    NO_DATA,
    /** The objective is missed, and by the stable track as well. */
    @JsonProperty("Elsewhere")
    ELSEWHERE,
    @JsonProperty("Fail")
    FAIL
  }
}
