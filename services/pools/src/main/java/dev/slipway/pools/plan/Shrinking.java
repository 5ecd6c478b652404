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
final class Shrinking {
  /** Members that are alike in all that decides who goes. */
  private record Group(
      boolean configured, boolean holdsData, Fitness fitness, String revision, String zone) {}

  private final Draft draft;
  private final Map<Group, Deque<Member>> groups = new LinkedHashMap<>();

  /** By revision, how many more members it has than its versions are to have. */
  private final Map<String, Integer> excess = new HashMap<>();

  private final Set<String> wanted = new HashSet<>();

  private Shrinking(Draft draft) {
    this.draft = draft;
    Map<String, Integer> quotas = draft.goal.quotas();
    for (Goal.Version version : draft.goal.versions()) {
      wanted.add(version.revision().id());
      excess.merge(
          version.revision().id(), -requireNonNull(quotas.get(version.name())), Integer::sum);
    }
    for (Member member : draft.staying()) {
      excess.merge(member.revision, 1, Integer::sum);
      boolean configured = draft.goal.spec().statefulConfig().containsKey(member.name);
      Member earlier = draft.predecessor(member);
      boolean holdsData = draft.holdsData(member) || (earlier != null && draft.holdsData(earlier));
      Fitness fitness =
          Collections.min(
              List.of(draft.fitness(member), draft.fitness(earlier == null ? member : earlier)));
      groups
          .computeIfAbsent(
              new Group(configured, holdsData, fitness, member.revision, member.zone),
              unused -> new ArrayDeque<>())
          .add(member);
    }
  }

  /**
   * A member that has been told to leave cannot be called back, so only a batch is told at a time.
   */
  static void nextBatch(Draft draft) {
    long leaving = draft.members().stream().filter(member -> isDraining(draft, member)).count();
    apply(draft, Math.max(1, draft.allowance.unavailable()) - (int) leaving, true);
  }

  static void toTheEnd(Draft draft) {
    apply(draft, draft.places(), false);
  }

  /** Neither Metal3's cleaning nor a dead host holds up the next batch. */
  private static boolean isDraining(Draft draft, Member member) {
    Host host = draft.host(member);
    return member.stage == Member.Stage.LEAVING
        && host != null
        && !host.faulty()
        && !host.inMetal3sHands()
        && !host.free();
  }

  private static void apply(Draft draft, int batch, boolean asksFirst) {
    // Without their verdicts, healthy members would go and sick ones stay.
    if (draft.places() > draft.goal.size()
        && draft.staying().stream().noneMatch(member -> awaitsVerdict(draft, member))) {
      new Shrinking(draft).shrink(batch, asksFirst);
    }
  }

  private static boolean awaitsVerdict(Draft draft, Member member) {
    Sight sight = draft.sight(member);
    return sight != null
        && member.startedAt != null
        && sight.works()
        && sight.probe() == Sight.Verdict.UNKNOWN;
  }

  private boolean canSpare(Fitness fitness) {
    return switch (fitness) {
      case AVAILABLE -> draft.spareUnavailability() > 0;
      case UNSURE ->
          draft.spareUnavailability() >= 0
              || groups.keySet().stream().noneMatch(group -> group.fitness().idle());
      case TAKEN, DOWN -> true;
    };
  }

  /**
   * A deleted Machine cannot be called back, so one whose wipe may be held stays a member until it
   * is not.
   */
  private boolean mustBeAsked(Member member) {
    Sight sight = draft.sight(member);
    return sight != null && sight.works() && draft.holdsData(member);
  }

  private void shrink(int batch, boolean asksFirst) {
    Comparator<Group> firstToGo =
        Comparator.comparing(Group::configured)
            .thenComparing(Group::holdsData)
            .thenComparing(Group::fitness, Comparator.reverseOrder())
            .thenComparing(group -> wanted.contains(group.revision()))
            .thenComparing(group -> excess.getOrDefault(group.revision(), 0) <= 0)
            .thenComparingInt(group -> -draft.placement.count(group.zone()))
            .thenComparing(Group::zone, Comparator.reverseOrder());
    for (int left = batch; draft.places() > draft.goal.size(); left--) {
      Group group = Collections.min(groups.keySet(), firstToGo);
      Deque<Member> alike = requireNonNull(groups.get(group));
      Member member = alike.removeLast();
      if ((left <= 0 && draft.host(member) != null) || !canSpare(group.fitness())) {
        draft.waiting.add(member.name);
        return;
      }
      if (asksFirst && mustBeAsked(member)) {
        member.askedToLeave = true;
        if (!requireNonNull(draft.sight(member)).standing().mayLeave()) {
          draft.waiting.add(member.name);
          return;
        }
      }
      if (alike.isEmpty()) {
        groups.remove(group);
      }
      Member earlier = draft.predecessor(member);
      draft.leave(member);
      if (earlier != null) {
        draft.leave(earlier);
      }
      excess.merge(member.revision, -1, Integer::sum);
    }
  }
}
