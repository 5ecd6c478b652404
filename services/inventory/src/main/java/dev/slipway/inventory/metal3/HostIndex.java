package dev.slipway.inventory.metal3;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds hosts without looking at them all, so that the cost of a binding does not grow with the
 * fleet.
 */
final class HostIndex {
  private static final Comparator<SizeKey> SMALLEST_FIRST =
      Comparator.comparingInt(SizeKey::cpus)
          .thenComparingLong(SizeKey::memory)
          .thenComparing(SizeKey::name);

  private record SizeKey(int cpus, long memory, String name) {}

  /** The untaken hosts of a namespace that have one label, or all of them for the empty label. */
  private record Bucket(String namespace, String label) {}

  private final Map<Bucket, NavigableMap<SizeKey, Metal3Host>> untaken = new HashMap<>();
  private final Map<ResourceKey, Map<ObjectRef, Metal3Host>> byClaim = new HashMap<>();

  synchronized void replace(@Nullable Metal3Host before, @Nullable Metal3Host now) {
    if (before != null) {
      buckets(before).forEach(bucket -> untaken.computeIfPresent(bucket, without(sizeKey(before))));
      before.claim().ifPresent(claim -> byClaim.computeIfPresent(claim, without(before.ref())));
    }
    if (now != null) {
      for (Bucket bucket : buckets(now)) {
        untaken
            .computeIfAbsent(bucket, unused -> new TreeMap<>(SMALLEST_FIRST))
            .put(sizeKey(now), now);
      }
      now.claim()
          .ifPresent(
              claim ->
                  byClaim.computeIfAbsent(claim, unused -> new HashMap<>()).put(now.ref(), now));
    }
  }

  synchronized List<Metal3Host> claimedBy(ResourceKey claim) {
    return List.copyOf(byClaim.getOrDefault(claim, Map.of()).values());
  }

  synchronized Optional<Metal3Host> smallestUntaken(
      String namespace, HostSelector selector, Predicate<Metal3Host> test) {
    NavigableMap<SizeKey, Metal3Host> fewest =
        buckets(namespace, selector.matchLabels()).stream()
            .map(bucket -> untaken.getOrDefault(bucket, new TreeMap<>(SMALLEST_FIRST)))
            .min(Comparator.comparingInt(Map::size))
            .orElseThrow();
    // A loop, because a stream would first count the whole tail map.
    for (Metal3Host host :
        fewest.tailMap(new SizeKey(requireNonNullElse(selector.minCpus(), 0), 0, "")).values()) {
      if (test.test(host)) {
        return Optional.of(host);
      }
    }
    return Optional.empty();
  }

  /** Removes a key from an inner map, and drops that map once it is empty. */
  private static <K, M extends Map<K, Metal3Host>> BiFunction<Object, M, @Nullable M> without(
      K key) {
    return (unused, hosts) -> {
      hosts.remove(key);
      return hosts.isEmpty() ? null : hosts;
    };
  }

  private static List<Bucket> buckets(Metal3Host host) {
    return host.taken() ? List.of() : buckets(host.ref().namespace(), host.labels());
  }

  private static List<Bucket> buckets(String namespace, Map<String, String> labels) {
    return Stream.concat(
            Stream.of(""),
            labels.entrySet().stream().map(label -> label.getKey() + "=" + label.getValue()))
        .map(label -> new Bucket(namespace, label))
        .toList();
  }

  private static SizeKey sizeKey(Metal3Host host) {
    return new SizeKey(host.hardware().cpus(), host.hardware().memoryMebibytes(), host.name());
  }
}
