package dev.slipway.common.loop;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicTable;
import dev.slipway.model.ResourceKey;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The sequences of the records that a run has acted on, by key. They are stored with its progress,
 * since a process that starts after a topic has lost records may be left with older ones.
 */
record ObservedSequences(Map<String, Long> desired, Map<String, Long> statuses) {

  /** Only the desired state of the resource itself. More may be noted. */
  static ObservedSequences of(ResourceKey own, long sequence) {
    return new ObservedSequences(new HashMap<>(Map.of(own.toString(), sequence)), new HashMap<>());
  }

  /**
   * What a new run starts from: every sequence so far, except those of deleted resources. A run
   * that is suspended or fails reads less than the next one will, and must not forget what was read
   * before.
   */
  ObservedSequences carriedOver(ResourceKey own, long sequence, ResourceCache cache) {
    Predicate<String> gone = key -> cache.desired().deleted(ResourceKey.parse(key).orElseThrow());
    ObservedSequences next = new ObservedSequences(new HashMap<>(desired), new HashMap<>(statuses));
    next.desired.keySet().removeIf(gone);
    next.statuses.keySet().removeIf(gone);
    next.desired.put(own.toString(), sequence);
    return next;
  }

  /** Call before the read, so that what is noted is never newer than what was acted on. */
  void note(ResourceKey key, ResourceCache cache) {
    raise(desired, key, cache.desired());
    raise(statuses, key, cache.statuses());
  }

  long desiredOf(ResourceKey key) {
    return desired.getOrDefault(key.toString(), 0L);
  }

  /**
   * A key of which the cache holds an older record. Having none is safe: absence starts nothing.
   */
  Optional<ResourceKey> outdatedIn(ResourceCache cache) {
    return outdated(desired, cache.desired()).or(() -> outdated(statuses, cache.statuses()));
  }

  private static void raise(Map<String, Long> seen, ResourceKey key, TopicTable<?> table) {
    table.entry(key).ifPresent(entry -> seen.merge(key.toString(), entry.sequence(), Math::max));
  }

  private static Optional<ResourceKey> outdated(Map<String, Long> seen, TopicTable<?> table) {
    for (Map.Entry<String, Long> each : seen.entrySet()) {
      ResourceKey key = ResourceKey.parse(each.getKey()).orElseThrow();
      if (table.entry(key).filter(entry -> entry.sequence() < each.getValue()).isPresent()) {
        return Optional.of(key);
      }
    }
    return Optional.empty();
  }
}
