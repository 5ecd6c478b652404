package dev.slipway.common.table;

import dev.slipway.model.ResourceKey;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The newest record of each key of a compacted topic, by its writer's sequence. It also knows where
 * the topic itself no longer ends in that record, so that the writer can publish it again.
 */
public final class TopicTable<V> {
  private final Map<ResourceKey, Entry<V>> entries = new ConcurrentHashMap<>();

  /** Oldest first. Only the writing thread uses it. */
  private final Queue<Tombstone> tombstones = new ArrayDeque<>();

  private record Tombstone(ResourceKey key, long sequence, Instant readAt) {}

  /**
   * A key's newest record.
   *
   * @param value null for a tombstone
   * @param damaged a reader that starts now might not get this record
   */
  public record Entry<V>(
      long sequence, @Nullable V value, int partition, long offset, boolean damaged) {
    public <T> Entry<T> map(Function<V, T> part) {
      return new Entry<>(
          sequence, value == null ? null : part.apply(value), partition, offset, damaged);
    }

    Entry<V> asDamaged() {
      return new Entry<>(sequence, value, partition, offset, true);
    }
  }

  /** What a record meant. */
  enum Arrival {
    NEW,
    REPEATED,
    STALE
  }

  Arrival accept(ResourceKey key, long sequence, @Nullable V value, int partition, long offset) {
    Entry<V> known = entries.get(key);
    if (known != null && sequence < known.sequence()) {
      damage(key);
      return Arrival.STALE;
    }
    entries.put(key, new Entry<>(sequence, value, partition, offset, false));
    if (value == null) {
      tombstones.add(new Tombstone(key, sequence, Instant.now()));
    }
    return known != null && sequence == known.sequence() ? Arrival.REPEATED : Arrival.NEW;
  }

  /** Otherwise every name that was ever used would stay in memory. */
  void forgetTombstonesBefore(Instant time) {
    while (!tombstones.isEmpty() && tombstones.element().readAt().isBefore(time)) {
      Tombstone old = tombstones.remove();
      if (holds(old.key(), old.sequence())) {
        entries.remove(old.key());
      }
    }
  }

  /** Something other than the newest record landed last, and compaction keeps the last. */
  void damage(ResourceKey key) {
    entries.computeIfPresent(key, (unused, entry) -> entry.asDamaged());
  }

  /** Marks, and returns, the keys whose record the topic has lost. */
  List<ResourceKey> lose(Predicate<Entry<V>> gone) {
    List<ResourceKey> lost =
        entries.entrySet().stream()
            .filter(entry -> gone.test(entry.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    lost.forEach(this::damage);
    return lost;
  }

  public Optional<Entry<V>> entry(ResourceKey key) {
    return Optional.ofNullable(entries.get(key));
  }

  public Optional<V> get(ResourceKey key) {
    return entry(key).map(Entry::value);
  }

  /** Whether the newest record is a tombstone. A key that was never seen is not deleted. */
  public boolean deleted(ResourceKey key) {
    return entry(key).filter(entry -> entry.value() == null).isPresent();
  }

  /** Whether the topic ends in the record of this sequence. */
  public boolean holds(ResourceKey key, long sequence) {
    return entry(key).filter(entry -> entry.sequence() == sequence && !entry.damaged()).isPresent();
  }

  /** The highest sequence among these keys, tombstones included; 0 if there is none. */
  public long lastSequence(Predicate<ResourceKey> among) {
    return entries.entrySet().stream()
        .filter(entry -> among.test(entry.getKey()))
        .mapToLong(entry -> entry.getValue().sequence())
        .max()
        .orElse(0);
  }

  public Stream<V> values() {
    return entries.values().stream().map(Entry::value).filter(Objects::nonNull);
  }

  /** Every key that has a record, tombstones included. */
  public Set<ResourceKey> keys() {
    return Collections.unmodifiableSet(entries.keySet());
  }
}
