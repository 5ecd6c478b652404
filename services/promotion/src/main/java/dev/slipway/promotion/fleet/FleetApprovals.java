package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.slipway.model.HeldPlan;
import dev.slipway.model.kinds.fleet.FleetStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a Fleet does only after {@code slipway approve}: take over, enter a stage, and delete. */
final class FleetApprovals {
  /** Before a uid, so that an approval to take a resource over never covers its deletion. */
  private static final String DELETE = "delete ";

  record Outcome(
      @Nullable HeldPlan held, FleetProgress.@Nullable Offer offer, List<FleetChild> deletions) {}

  private FleetApprovals() {}

  /** Grants exactly what the last run showed, if that has been approved. */
  static boolean take(FleetDraft draft, FleetProgress.@Nullable Offer offer) {
    if (offer == null || !offer.digest().equals(draft.seen.approvedDigest())) {
      return false;
    }
    draft.approved.addAll(offer.uids());
    String stage = offer.stage();
    if (stage != null && draft.clustersOf.containsKey(stage)) {
      Optional.ofNullable(draft.stage(stage).trial())
          .filter(trial -> trial.release() == offer.release())
          .ifPresent(
              trial ->
                  draft.setStage(
                      stage,
                      draft.stage(stage).with(trial.withApproved(true).withMovedAt(draft.now))));
    }
    return true;
  }

  /** One plan is shown at a time. A deletion comes last, so that refusing it blocks nothing. */
  static Outcome next(
      FleetDraft draft, List<StagePlanner.Result> results, Set<String> unselected, int approvals) {
    List<FleetChild> takeovers = new ArrayList<>();
    List<FleetChild> surplus = new ArrayList<>();
    Optional<Release> newest =
        draft.releases.descendingMap().values().stream().filter(Release::active).findFirst();
    for (FleetCluster cluster : draft.seen.clusters()) {
      FleetMember member = draft.member(cluster);
      if (member.release() != 0) {
        takeovers.addAll(draft.sync(cluster).takeovers());
        if (member.stored() && draft.release(member.release()).active()) {
          surplus.addAll(draft.sync(cluster).surplus());
        }
      }
      int own = draft.passed(draft.seen.spec().stageOf(cluster.labels()).name());
      StageTrial trial = draft.stage(draft.seen.spec().stageOf(cluster.labels()).name()).trial();
      IntStream.of(own, trial == null ? 0 : trial.release(), newest.map(Release::number).orElse(0))
          .distinct()
          .filter(release -> release > member.release())
          .forEach(
              release ->
                  takeovers.addAll(
                      new ChildMatching(draft.seen, cluster, draft.content(cluster, release))
                          .takeovers));
    }
    if (!draft.seen.clusters().isEmpty()) {
      unselected.forEach(cluster -> surplus.addAll(draft.seen.childrenIn(cluster)));
    }
    // An approval lapses as soon as its cause does.
    Set<String> open =
        Stream.concat(
                takeovers.stream().map(FleetChild::uid),
                surplus.stream().map(FleetApprovals::deletionOf))
            .collect(toSet());
    draft.approved.retainAll(open);
    List<FleetChild> deletions =
        surplus.stream().filter(child -> draft.approved.contains(deletionOf(child))).toList();

    List<FleetChild> toTake =
        takeovers.stream()
            .filter(child -> !draft.approved.contains(child.uid()))
            .distinct()
            .toList();
    if (!toTake.isEmpty()) {
      return offer(
          HeldPlan.of(
              "The Fleet would take over resources that exist already, and give them its spec",
              itemsOf(toTake, "Take over")),
          null,
          0,
          toTake.stream().map(FleetChild::uid).collect(toSet()),
          approvals,
          deletions);
    }
    for (int index = 0; index < results.size(); index++) {
      if (results.get(index).verdict() == FleetStatus.Verdict.AWAITING_APPROVAL) {
        String stage = draft.seen.spec().stages().get(index).name();
        Release release = draft.release(requireNonNull(draft.stage(stage).trial()).release());
        ReleaseCutter.Changes changes = ReleaseCutter.changesIn(draft, stage, release);
        HeldPlan plan =
            HeldPlan.of(
                    "Release " + release.number() + " waits to enter stage " + stage,
                    changes.inShort())
                .spelledOut(changes.inFull(), item -> false);
        return offer(
            plan.boundTo(List.of(stage, release.createdAt())),
            stage,
            release.number(),
            Set.of(),
            approvals,
            deletions);
      }
    }
    List<FleetChild> toDelete =
        surplus.stream()
            .filter(
                child ->
                    !draft.approved.contains(deletionOf(child)) && !child.metadata().deleting())
            .toList();
    return toDelete.isEmpty()
        ? new Outcome(null, null, deletions)
        : offer(
            HeldPlan.of(
                "The Fleet would delete what it no longer asks for, with all that this has deployed",
                itemsOf(toDelete, "Delete"),
                item -> true),
            null,
            0,
            toDelete.stream().map(FleetApprovals::deletionOf).collect(toSet()),
            approvals,
            deletions);
  }

  private static Outcome offer(
      HeldPlan shown,
      @Nullable String stage,
      int release,
      Set<String> uids,
      int approvals,
      List<FleetChild> deletions) {
    Set<String> sorted = new TreeSet<>(uids);
    HeldPlan plan = shown.boundTo(List.of(approvals, sorted));
    return new Outcome(
        plan, new FleetProgress.Offer(plan.digest(), stage, release, sorted), deletions);
  }

  static boolean isDeletion(String approved) {
    return approved.startsWith(DELETE);
  }

  private static String deletionOf(FleetChild child) {
    return DELETE + child.uid();
  }

  private static List<String> itemsOf(List<FleetChild> children, String verb) {
    return children.stream()
        .map(
            child ->
                verb
                    + " "
                    + child.kind().name()
                    + " "
                    + child.name()
                    + " in cluster "
                    + child.spec().clusterRef())
        .toList();
  }
}
