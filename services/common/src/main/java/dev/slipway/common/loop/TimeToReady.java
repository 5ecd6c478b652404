package dev.slipway.common.loop;

import dev.slipway.model.Condition;
import dev.slipway.model.Metadata;
import dev.slipway.model.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Times one resource's way to Ready: from its creation, a change of its spec, or its loss of Ready.
 */
final class TimeToReady {
  private @Nullable Instant since;

  /** Returns how long it took, if this run is the one that got there. */
  Optional<Duration> afterRun(
      Metadata resource, @Nullable Status before, Status after, Instant startedAt, Instant now) {
    // A suspension is no time on the way.
    if (before != null && (before.suspended() || before.readyAt(resource.generation()))) {
      since = after.readyAt(resource.generation()) ? null : now;
      return Optional.empty();
    }
    Instant start =
        before == null
            ? resource.creationTimestamp()
            : since != null ? since : earliestKnown(before, startedAt);
    boolean ready = after.readyAt(resource.generation());
    since = ready ? null : start;
    return ready ? Optional.of(Duration.between(start, now)) : Optional.empty();
  }

  /** After a takeover, only the start of the last reason for waiting is known. */
  private static Instant earliestKnown(Status before, Instant runStartedAt) {
    return before
        .condition(Condition.READY)
        .filter(ready -> !ready.holds())
        .map(Condition::lastTransitionTime)
        .orElse(runStartedAt);
  }
}
