package dev.slipway.promotion.evidence;

import dev.slipway.model.Durations;
import dev.slipway.model.kinds.promotion.RolloutStatus.ErrorPattern;
import dev.slipway.model.kinds.promotion.RolloutStatus.Forecast;
import java.time.Duration;

/**
 * How long a counted objective's evidence takes in a step.
 *
 * @param ownBursts the canary is burstier than stable was
 * @param expected for a canary that goes on as stable does
 * @param allowance what a good canary needs at most, with bad luck
 */
public record VerdictEstimate(
    ErrorPattern errors, boolean ownBursts, Duration past, Duration expected, Duration allowance) {
  public Forecast forecast() {
    String stable = "stable's last " + roughly(past);
    String pattern =
        switch (errors) {
          case STEADY -> "Errors were steady in " + stable;
          case BURSTY ->
              ownBursts
                  ? "The canary's errors come in bursts, more than in " + stable
                  : "Errors came in bursts in " + stable;
          case UNKNOWN -> "Stable has " + roughly(past) + " of past, too little to show bursts";
        };
    return new Forecast(
        errors, past, expected, pattern + "; the evidence should take about " + roughly(expected));
  }

  /** To the minute, unless it is short. */
  public static String roughly(Duration time) {
    return Durations.format(
        time.toMinutes() < 5
            ? Duration.ofSeconds(time.toSeconds())
            : Duration.ofMinutes(time.plusSeconds(30).toMinutes()));
  }
}
