package dev.slipway.inventory.metal3;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.host.HostSelector;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds hosts without looking at them all, so that the cost of a binding does not grow with the
 * fleet.
 */
final class HostIndex {
  private static final Comparator<Rank> SMALLEST_FIRST =
      Comparator.comparingInt(Rank::cpus).thenComparingLong(Rank::memory).thenComparing(Rank::name);

  private record Rank(int cpus, long memory, String name) {}

  /** The untaken hosts of a namespace that have one label, or all of them for the empty label. */
  private record Shelf(String namespace, String label) {}

  private final Map<Shelf, NavigableMap<Rank, BareMetalHost>> untaken = new HashMap<>();
  private final Map<ResourceKey, Set<BareMetalHost>> byClaim = new HashMap<>();

  synchronized void replace(@Nullable BareMetalHost before, @Nullable BareMetalHost now) {
    if (before != null) {
      for (Shelf shelf : shelves(before)) {
        untaken.computeIfPresent(
            shelf,
            (unused, hosts) -> {
              hosts.remove(rank(before));
              return hosts.isEmpty() ? null : hosts;
            });
      }
      before
          .claim()
          .ifPresent(
              claim ->
                  byClaim.computeIfPresent(
                      claim,
                      (unused, hosts) -> {
                        hosts.remove(before);
                        return hosts.isEmpty() ? null : hosts;
                      }));
    }
    if (now != null) {
      for (Shelf shelf : shelves(now)) {
        untaken.computeIfAbsent(shelf, unused -> new TreeMap<>(SMALLEST_FIRST)).put(rank(now), now);
      }
      now.claim()
          .ifPresent(claim -> byClaim.computeIfAbsent(claim, unused -> new HashSet<>()).add(now));
    }
  }

  synchronized List<BareMetalHost> naming(ResourceKey claim) {
    return List.copyOf(byClaim.getOrDefault(claim, Set.of()));
  }

  synchronized Optional<BareMetalHost> smallestUntaken(
      String namespace, HostSelector selector, Predicate<BareMetalHost> test) {
    NavigableMap<Rank, BareMetalHost> fewest =
        shelves(namespace, selector.matchLabels()).stream()
            .map(shelf -> untaken.getOrDefault(shelf, new TreeMap<>(SMALLEST_FIRST)))
            .min(Comparator.comparingInt(Map::size))
            .orElseThrow();
    // Not a stream, which would first count the whole tail.
    for (BareMetalHost host :
        fewest.tailMap(new Rank(requireNonNullElse(selector.minCpus(), 0), 0, "")).values()) {
      if (test.test(host)) {
        return Optional.of(host);
      }
    }
    return Optional.empty();
  }

  private static List<Shelf> shelves(BareMetalHost host) {
    return host.taken() ? List.of() : shelves(host.ref().namespace(), host.labels());
  }

  private static List<Shelf> shelves(String namespace, Map<String, String> labels) {
    return Stream.concat(
            Stream.of(""),
            labels.entrySet().stream().map(label -> label.getKey() + "=" + label.getValue()))
        .map(label -> new Shelf(namespace, label))
        .toList();
  }

  private static Rank rank(BareMetalHost host) {
    return new Rank(host.hardware().cpus(), host.hardware().memoryMebibytes(), host.name());
  }
}
