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
   * What a new run starts from. It keeps the marks of all that has no tombstone, since a run that
   * is suspended or fails looks up less than the next one will, and a lost record may come back
   * old.
   */
  ObservedSequences carriedOver(ResourceKey own, long sequence, ResourceCache tables) {
    Predicate<String> gone = key -> tables.desired().deleted(ResourceKey.parse(key).orElseThrow());
    ObservedSequences next = new ObservedSequences(new HashMap<>(desired), new HashMap<>(statuses));
    next.desired.keySet().removeIf(gone);
    next.statuses.keySet().removeIf(gone);
    next.desired.put(own.toString(), sequence);
    return next;
  }

  /** Call before the read, so that what is noted is never newer than what was acted on. */
  void note(ResourceKey key, ResourceCache tables) {
    raise(desired, key, tables.desired());
    raise(statuses, key, tables.statuses());
  }

  long desiredOf(ResourceKey key) {
    return desired.getOrDefault(key.toString(), 0L);
  }

  /**
   * A key of which the tables hold an older record. Having none is safe: absence starts nothing.
   */
  Optional<ResourceKey> outdatedIn(ResourceCache tables) {
    return outdated(desired, tables.desired()).or(() -> outdated(statuses, tables.statuses()));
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
