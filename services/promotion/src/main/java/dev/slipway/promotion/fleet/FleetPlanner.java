package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.model.Action;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Decides a Fleet's next steps. It is a pure function. */
final class FleetPlanner {
  /** How long a rollback waits for the write of a cluster that took the release later. */
  private static final Duration ROLLBACK_STEP = Duration.ofSeconds(10);

  private FleetPlanner() {}

  static FleetPlan plan(FleetProgress before, FleetObservation seen, ContentCache contents) {
    FleetDraft draft = new FleetDraft(before, seen, contents);
    boolean approved = FleetApprovals.take(draft, before.offer());
    Map<Action, String> refusals = new HashMap<>();
    seen.actions()
        .forEach(
            action ->
                FleetActions.apply(draft, action).ifPresent(why -> refusals.put(action, why)));
    ReleaseCutter.cutIfDue(draft);
    List<StagePlanner.Result> results;
    int failures;
    // A failure takes the release from the earlier stages too, so they are planned again.
    do {
      failures = failuresIn(draft);
      results =
          IntStream.range(0, seen.spec().stages().size())
              .mapToObj(index -> new StagePlanner(draft, index).plan())
              .toList();
    } while (failuresIn(draft) != failures);
    rollBack(draft);

    List<ChildResource> writes = new ArrayList<>();
    seen.clusters().stream()
        .filter(cluster -> draft.member(cluster).release() != 0)
        .forEach(cluster -> writes.addAll(writesTo(cluster, draft)));
    Set<String> selected = seen.clusters().stream().map(FleetCluster::name).collect(toSet());
    Set<String> unselected =
        seen.children().keySet().stream()
            .filter(not(selected::contains))
            .collect(toCollection(TreeSet::new));
    int approvals = before.approvals() + (approved ? 1 : 0);
    FleetApprovals.Outcome asked = FleetApprovals.next(draft, results, unselected, approvals);
    // A listing that is briefly empty must not make the Fleet forget what a cluster runs.
    Set<String> removed =
        draft.members.keySet().stream()
            .filter(
                name ->
                    !selected.isEmpty() && !selected.contains(name) && !unselected.contains(name))
            .collect(toSet());
    draft.members.keySet().removeAll(removed);
    removed.removeIf(name -> requireNonNull(before.members().get(name)).release() == 0);
    FleetStatus status = FleetStatuses.of(draft, results);
    return new FleetPlan(
        draft.toProgress().withOffer(asked.offer()).withApprovals(approvals),
        status,
        writes,
        asked.deletions(),
        results.stream()
            .flatMap(result -> result.rollout().stream())
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue)),
        asked.held(),
        refusals,
        unselected,
        removed,
        draft.wakeAt());
  }

  private static int failuresIn(FleetDraft draft) {
    return (int) draft.releases.values().stream().filter(not(Release::active)).count();
  }

  /** Newest first. It waits for no window, no health and no free place. */
  private static void rollBack(FleetDraft draft) {
    ToIntFunction<FleetCluster> goal =
        cluster -> draft.passed(draft.seen.spec().stageOf(cluster.labels()).name());
    List<FleetCluster> takers =
        draft.seen.clusters().stream()
            .filter(
                cluster -> {
                  int own = draft.member(cluster).release();
                  return own != 0
                      && draft.release(own).state() == Release.State.WITHDRAWN
                      && goal.applyAsInt(cluster) != 0
                      && goal.applyAsInt(cluster) < own;
                })
            .toList();
    long newest =
        takers.stream().mapToLong(cluster -> draft.member(cluster).turn()).max().orElse(0);
    boolean writing =
        !takers.isEmpty()
            && draft.seen.clusters().stream()
                .anyMatch(
                    cluster ->
                        draft.member(cluster).rollback()
                            && !draft.sync(cluster).stored()
                            && !draft.reached(draft.member(cluster).since().plus(ROLLBACK_STEP)));
    if (!writing) {
      takers.stream()
          .filter(cluster -> draft.member(cluster).turn() == newest)
          .forEach(cluster -> draft.give(cluster, goal.applyAsInt(cluster), true));
    }
    if (!takers.isEmpty()) {
      var unused = draft.reached(draft.now.plusSeconds(1));
    }
  }

  /**
   * A cluster gets no more of a release that has failed, or that may not enter its present stage.
   */
  private static List<ChildResource> writesTo(FleetCluster cluster, FleetDraft draft) {
    List<ChildResource> writes = draft.sync(cluster).writes();
    if (writes.isEmpty() || !draft.mayHaveItsRelease(cluster)) {
      return List.of();
    }
    boolean first =
        draft.seen.childrenIn(cluster.name()).isEmpty()
            && draft.sync(cluster).takeovers().isEmpty();
    boolean raises = writes.get(0).kind().equals(Kinds.CLUSTER);
    draft.update(
        cluster,
        member ->
            member
                .withRaised(member.raised() || raises)
                .withUnreported(
                    requireNonNullElse(
                        member.unreported(),
                        first && !raises ? Outcome.Change.CREATED : Outcome.Change.UPDATED)));
    return writes;
  }
}
