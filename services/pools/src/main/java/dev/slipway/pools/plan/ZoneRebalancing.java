package dev.slipway.pools.plan;

import dev.slipway.model.Obstacle;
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
 * Moves members from the largest zone to the smallest, within the disruption budget, until they
 * differ by at most one.
 */
final class ZoneRebalancing {
  private ZoneRebalancing() {}

  static void apply(PlanDraft draft, VersionAssignment assignment) {
    // A place that is still to be filled, or an update that waits, comes first.
    if (!draft.spec.redistributes()
        || draft.places() != draft.desired.size()
        || !draft.waiting.isEmpty()) {
      return;
    }
    Map<String, Deque<PoolMember>> movable = new HashMap<>();
    for (PoolMember member : draft.staying()) {
      if (draft.availability(member) == MemberAvailability.AVAILABLE
          && assignment.of(member).isPresent()) {
        Deque<PoolMember> inZone = movable.computeIfAbsent(member.zone, zone -> new ArrayDeque<>());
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
      PoolMember member = movable.getOrDefault(largest.getKey(), new ArrayDeque<>()).pollLast();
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
      PlanDraft draft, PoolMember member, DesiredPool.Version version, List<String> small) {
    Optional<String> zone =
        small.stream()
            .filter(each -> draft.freeHosts.count(version.revision(), each) > 0)
            .findFirst();
    if (zone.isEmpty()) {
      draft.holdForHosts(uneven(draft.freeHosts.whatIsMissing(version.revision(), small)));
      return Optional.empty();
    }
    if (draft.holdsData(member)) {
      draft.holdForHosts(
          uneven("each available member in zone " + member.zone + " has local volumes")
              .withAdvice(
                  "Move their data, or set updatePolicy.regionalRedistributionType to NONE."));
      return Optional.empty();
    }
    if ((draft.room() < 1 && draft.spareUnavailability() < 1) || draft.awaitsWindow(member)) {
      draft.waiting.add(member.name);
      return Optional.empty();
    }
    draft.freeHosts.take(version.revision(), zone.get());
    if (draft.room() > 0) {
      draft.surge(member, version, zone.get());
    } else {
      draft.leave(member);
      draft.vacated.add(zone.get());
    }
    return zone;
  }

  private static Obstacle uneven(String why) {
    return PoolReason.ZONES_UNEVEN.because("The zones cannot be evened out: " + why);
  }
}
