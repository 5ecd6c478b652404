package dev.slipway.addons.release;

import dev.slipway.addons.cluster.Readiness;
import dev.slipway.addons.graph.StepState;
import dev.slipway.model.Durations;
import dev.slipway.model.Excerpts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Says where a wait for objects stands. */
public final class Waiting {
  private static final int OBJECTS_NAMED = 3;
  private static final Duration KIND_RECHECK = Duration.ofSeconds(1);

  private Waiting() {}

  /** For a wait that is not over. Past its timeout it has failed, and still goes on. */
  public static StepState state(
      Surroundings around, Readiness readiness, Instant since, Duration timeout) {
    if (readiness.kindMissing()) {
      around.recheckAt(around.now().plus(KIND_RECHECK));
    }
    List<String> awaited = readiness.awaited();
    String waiting = "waiting for " + Excerpts.list(awaited, OBJECTS_NAMED);
    String advice =
        "Look at it with `kubectl describe`. Slipway goes on as soon as that is healthy.";
    Instant deadline = since.plus(timeout);
    if (around.now().isBefore(deadline)) {
      around.recheckAt(deadline);
      return new StepState.Working("WaitingForObjects", waiting, advice);
    }
    return new StepState.Failed(
        "TimedOut",
        "not ready within " + Durations.format(timeout) + "; still " + waiting,
        advice,
        true);
  }
}
