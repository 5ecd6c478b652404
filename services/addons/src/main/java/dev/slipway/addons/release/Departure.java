package dev.slipway.addons.release;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.graph.StepState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Waits for deleted objects to go. What finalizes them may be the next to be removed. */
public final class Departure {
  private Departure() {}

  /** Empty once none of the note's leaving objects is being deleted. It waits past the timeout. */
  public static Optional<StepState> awaited(Surroundings around, Note note, Duration timeout) {
    Target target = around.target();
    List<ObjectName> left =
        note.leaving.stream()
            .filter(
                object ->
                    target
                        .read(object)
                        .filter(live -> live.path("metadata").has("deletionTimestamp"))
                        .isPresent())
            .toList();
    note.leaving = left;
    if (left.isEmpty()) {
      return Optional.empty();
    }
    target.watch(left.get(0));
    String message =
        target.describe(left.get(0))
            + (left.size() == 1 ? " is" : " and " + (left.size() - 1) + " more are")
            + " still being deleted";
    String advice = "Look at its finalizers. Slipway goes on as soon as it is gone.";
    Instant since = requireNonNullElse(note.waitingSince, around.now());
    note.waitingSince = since;
    if (around.now().isBefore(since.plus(timeout))) {
      around.recheckAt(since.plus(timeout));
      return Optional.of(new StepState.Working("WaitingForDeletion", message, advice));
    }
    return Optional.of(new StepState.Failed("TimedOut", message, advice, true));
  }
}
