package dev.slipway.pools.plan;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Moves members from the largest zone to the smallest, within the allowance, until they differ by
 * at most one.
 */
final class Redistribution {
  private Redistribution() {}

  static void apply(Draft draft, Assignment assignment) {
    // A place that is still to be filled, or an update that waits, comes first.
    if (!draft.goal.spec().redistributes()
        || draft.places() != draft.goal.size()
        || !draft.waiting.isEmpty()) {
      return;
    }
    Map<String, Deque<Member>> movable = new HashMap<>();
    for (Member member : draft.staying()) {
      if (draft.fitness(member) == Fitness.AVAILABLE && assignment.of(member).isPresent()) {
        Deque<Member> inZone = movable.computeIfAbsent(member.zone, zone -> new ArrayDeque<>());
        if (draft.holdsData(member)) {
          inZone.addFirst(member);
        } else {
          inZone.addLast(member);
        }
      }
    }
    Map<String, Integer> sizes = new TreeMap<>();
    draft.placement.zones().forEach(zone -> sizes.put(zone, draft.placement.count(zone)));
    while (!sizes.isEmpty()) {
      Map.Entry<String, Integer> largest =
          Collections.max(sizes.entrySet(), Map.Entry.comparingByValue());
      Member member = movable.getOrDefault(largest.getKey(), new ArrayDeque<>()).pollLast();
      List<String> small =
          sizes.keySet().stream()
              .filter(zone -> sizes.getOrDefault(zone, 0) < largest.getValue() - 1)
              .sorted(Comparator.comparing(zone -> sizes.getOrDefault(zone, 0)))
              .toList();
      if (member == null || small.isEmpty()) {
        return;
      }
      Optional<String> zone = move(draft, member, assignment.of(member).orElseThrow(), small);
      if (zone.isEmpty()) {
        return;
      }
      sizes.merge(member.zone, -1, Integer::sum);
      sizes.merge(zone.get(), 1, Integer::sum);
    }
  }

  private static Optional<String> move(
      Draft draft, Member member, Goal.Version version, List<String> small) {
    Optional<String> zone =
        small.stream().filter(each -> draft.stock.count(version.revision(), each) > 0).findFirst();
    if (zone.isEmpty()) {
      draft.hold(
          new Hold(
              Hold.Topic.HOSTS,
              "ZonesUneven",
              "The zones cannot be evened out: "
                  + draft.stock.whatIsMissing(version.revision(), small),
              "Add or free a host there, or set distributionPolicy.targetShape to BALANCED."));
      return Optional.empty();
    }
    if (draft.holdsData(member)) {
      draft.hold(
          new Hold(
              Hold.Topic.HOSTS,
              "ZonesUneven",
              "The zones cannot be evened out: each available member in zone "
                  + member.zone
                  + " has local volumes",
              "Move their data, or set updatePolicy.regionalRedistributionType to NONE."));
      return Optional.empty();
    }
    if (draft.room() < 1 && draft.spareUnavailability() < 1) {
      draft.waiting.add(member.name);
      return Optional.empty();
    }
    draft.stock.take(version.revision(), zone.get());
    if (draft.room() > 0) {
      draft.surge(member, version, zone.get());
    } else {
      draft.leave(member);
      draft.vacated.add(zone.get());
    }
    return zone;
  }
}
