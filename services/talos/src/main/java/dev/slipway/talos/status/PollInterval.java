package dev.slipway.talos.status;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import java.time.Duration;
import java.time.Instant;

/** How often to poll what cannot be watched, such as a port that is not open yet. */
public final class PollInterval {
  /** For a healthy resource, and to notice edits of Secrets, which are not watched. */
  public static final Duration AT_REST = Duration.ofMinutes(1);

  /** For an obstacle that may go at any moment. */
  public static final Duration SOON = Duration.ofSeconds(3);

  private static final Duration SHORTEST = Duration.ofMillis(400);
  private static final long LONGEST_MILLIS = 10_000;

  private PollInterval() {}

  /** Looks often at first, and less so the longer the run has waited for the same reason. */
  public static Report again(Run<?, ?, ?> run, Report waiting) {
    return again(run.resource(), Instant.now(), waiting);
  }

  public static Report again(Snapshot<?, ?> resource, Instant now, Report waiting) {
    return again(resource, now, waiting, SHORTEST);
  }

  public static Report again(
      Snapshot<?, ?> resource, Instant now, Report waiting, Duration shortest) {
    Condition last = resource.readyCondition();
    long waited =
        last.reason().equals(waiting.readiness().reason())
            ? Duration.between(last.lastTransitionTime(), now).toMillis()
            : 0;
    return waiting.recheckAfter(
        Duration.ofMillis(Math.max(shortest.toMillis(), Math.min(LONGEST_MILLIS, waited / 20))));
  }
}
