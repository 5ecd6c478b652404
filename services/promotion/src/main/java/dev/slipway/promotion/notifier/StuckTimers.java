package dev.slipway.promotion.notifier;

import static java.util.Comparator.comparing;

import dev.slipway.model.ResourceKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** When each resource that is not Ready will count as stuck. */
final class StuckTimers {
  private record Timer(Instant due, ResourceKey key) {}

  private final Map<ResourceKey, Timer> timers = new HashMap<>();
  private final NavigableSet<Timer> running =
      new TreeSet<>(comparing(Timer::due).thenComparing(timer -> timer.key().toString()));

  /** Returns when it is due. One that was started before keeps its time. */
  Instant start(ResourceKey key, Instant due) {
    return timers
        .computeIfAbsent(
            key,
            unused -> {
              Timer timer = new Timer(due, key);
              running.add(timer);
              return timer;
            })
        .due();
  }

  void stop(ResourceKey key) {
    Optional.ofNullable(timers.remove(key)).ifPresent(running::remove);
  }

  Optional<Instant> next() {
    return running.isEmpty() ? Optional.empty() : Optional.of(running.first().due());
  }

  /** Gives each key once. */
  List<ResourceKey> takeDue(Instant now) {
    List<ResourceKey> due = new ArrayList<>();
    while (!running.isEmpty() && !running.first().due().isAfter(now)) {
      due.add(running.first().key());
      running.remove(running.first());
    }
    return due;
  }
}
