package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes members away until the pool has its size: the unavailable first, then the outdated, then
 * those of the largest zone, the newest first. Those with local volumes go after all others, and
 * one with a config of its own goes last.
 */
final class ScaleDown {
  /** Members that are alike in all that decides who goes. */
  private record Group(
      boolean configured,
      boolean holdsData,
      MemberAvailability availability,
      String revision,
      String zone) {}

  private final PlanDraft draft;
  private final Map<Group, Deque<PoolMember>> groups = new LinkedHashMap<>();

  /** By revision, how many more members it has than its versions are to have. */
  private final Map<String, Integer> excess = new HashMap<>();

  private final Set<String> wanted = new HashSet<>();

  private ScaleDown(PlanDraft draft) {
    this.draft = draft;
    Map<String, Integer> quotas = draft.desired.quotas();
    for (DesiredPool.Version version : draft.desired.versions()) {
      wanted.add(version.revision().id());
      excess.merge(
          version.revision().id(), -requireNonNull(quotas.get(version.name())), Integer::sum);
    }
    for (PoolMember member : draft.staying()) {
      excess.merge(member.revision, 1, Integer::sum);
      boolean configured = draft.spec.statefulConfig().containsKey(member.name);
      PoolMember earlier = draft.predecessor(member);
      boolean holdsData = draft.holdsData(member) || (earlier != null && draft.holdsData(earlier));
      MemberAvailability availability =
          Collections.min(
              List.of(
                  draft.availability(member),
                  draft.availability(earlier == null ? member : earlier)));
      groups
          .computeIfAbsent(
              new Group(configured, holdsData, availability, member.revision, member.zone),
              unused -> new ArrayDeque<>())
          .add(member);
    }
  }

  /** A removal cannot be undone, so only one batch of members is removed at a time. */
  static void nextBatch(PlanDraft draft) {
    long leaving = draft.members().stream().filter(member -> isDraining(draft, member)).count();
    apply(draft, Math.max(1, draft.budget.unavailable()) - (int) leaving, true);
  }

  static void toTheEnd(PlanDraft draft) {
    apply(draft, draft.places(), false);
  }

  /** Neither Metal3's cleaning nor a dead host holds up the next batch. */
  private static boolean isDraining(PlanDraft draft, PoolMember member) {
    PoolHost host = draft.host(member);
    return member.stage == PoolMember.Stage.LEAVING
        && host != null
        && !host.faulty()
        && !host.inMetal3sHands()
        && !host.free();
  }

  private static void apply(PlanDraft draft, int batch, boolean asksFirst) {
    // Without their verdicts, healthy members would go and sick ones stay.
    if (draft.places() > draft.desired.size()
        && draft.staying().stream().noneMatch(member -> awaitsVerdict(draft, member))) {
      new ScaleDown(draft).shrink(batch, asksFirst);
    }
  }

  private static boolean awaitsVerdict(PlanDraft draft, PoolMember member) {
    MemberObservation observed = draft.observed(member);
    return observed != null
        && member.startedAt != null
        && observed.works()
        && observed.probe() == MemberObservation.ProbeState.UNKNOWN;
  }

  private boolean canSpare(MemberAvailability availability) {
    return switch (availability) {
      case AVAILABLE -> draft.spareUnavailability() > 0;
      case UNCONFIRMED ->
          draft.spareUnavailability() >= 0
              || groups.keySet().stream().noneMatch(group -> group.availability().idle());
      case DISRUPTED, DOWN -> true;
    };
  }

  /** Deleting a Machine cannot be undone, so one that holds data waits for approval first. */
  private boolean mustBeAsked(PoolMember member) {
    MemberObservation observed = draft.observed(member);
    return observed != null && observed.works() && draft.holdsData(member);
  }

  private void shrink(int batch, boolean asksFirst) {
    Comparator<Group> firstToGo =
        Comparator.comparing(Group::configured)
            .thenComparing(Group::holdsData)
            .thenComparing(Group::availability, Comparator.reverseOrder())
            .thenComparing(group -> wanted.contains(group.revision()))
            .thenComparing(group -> excess.getOrDefault(group.revision(), 0) <= 0)
            .thenComparingInt(group -> -draft.placement.count(group.zone()))
            .thenComparing(Group::zone, Comparator.reverseOrder());
    for (int left = batch; draft.places() > draft.desired.size(); left--) {
      Group group = Collections.min(groups.keySet(), firstToGo);
      Deque<PoolMember> alike = requireNonNull(groups.get(group));
      PoolMember member = alike.removeLast();
      if ((left <= 0 && draft.host(member) != null) || !canSpare(group.availability())) {
        draft.waiting.add(member.name);
        return;
      }
      if (asksFirst && mustBeAsked(member)) {
        member.askedToLeave = true;
        if (!requireNonNull(draft.observed(member)).standing().mayLeave()) {
          draft.waiting.add(member.name);
          return;
        }
      }
      if (alike.isEmpty()) {
        groups.remove(group);
      }
      PoolMember earlier = draft.predecessor(member);
      draft.leave(member);
      if (earlier != null) {
        draft.leave(earlier);
      }
      excess.merge(member.revision, -1, Integer::sum);
    }
  }
}
