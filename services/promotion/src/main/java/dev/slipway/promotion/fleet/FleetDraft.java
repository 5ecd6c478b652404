package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.fleet.FleetStatus.MemberState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Fleet's next state while one run works it out. Nothing here reads or writes anything outside.
 */
final class FleetDraft {
  private static final int RELEASES_SHOWN = 10;
  private static final int PASSED_KEPT = 5;
  private static final int FAILURES_KEPT = 20;

  final FleetObservation seen;
  final Instant now;
  final NavigableMap<Integer, Release> releases = new TreeMap<>();
  final Map<String, FleetMember> members;
  final List<String> failed;
  final Set<String> approved;

  /** The selected clusters of each stage. */
  final Map<String, List<FleetCluster>> clustersOf = new HashMap<>();

  final ContentCache contents;

  private final FleetProgress before;
  private final Map<String, FleetProgress.StageState> stages = new HashMap<>();
  private final Map<String, ClusterSync> syncs = new HashMap<>();
  private long turns;
  private @Nullable Instant wakeAt;

  FleetDraft(FleetProgress before, FleetObservation seen, ContentCache contents) {
    this.before = before;
    this.seen = seen;
    this.now = seen.now();
    this.contents = contents;
    this.members = new HashMap<>(before.members());
    this.failed = new ArrayList<>(before.failed());
    this.approved = new HashSet<>(before.approved());
    this.turns = before.turns();
    before.releases().forEach(release -> releases.put(release.number(), release));
    for (FleetSpec.Stage stage : seen.spec().stages()) {
      stages.put(
          stage.name(), before.stages().getOrDefault(stage.name(), FleetProgress.StageState.NEW));
      clustersOf.put(stage.name(), new ArrayList<>());
    }
    for (FleetCluster cluster : seen.clusters()) {
      members.computeIfAbsent(cluster.name(), unused -> FleetMember.of(cluster, now));
      clustersIn(seen.spec().stageOf(cluster.labels()).name()).add(cluster);
    }
  }

  List<FleetCluster> clustersIn(String stage) {
    return requireNonNull(clustersOf.get(stage));
  }

  FleetMember member(FleetCluster cluster) {
    return requireNonNull(members.get(cluster.name()));
  }

  void update(FleetCluster cluster, UnaryOperator<FleetMember> change) {
    members.put(cluster.name(), change.apply(member(cluster)));
  }

  Release release(int number) {
    return requireNonNull(releases.get(number));
  }

  Optional<Release> newest() {
    return Optional.ofNullable(releases.lastEntry()).map(Map.Entry::getValue);
  }

  FleetProgress.StageState stage(String name) {
    return requireNonNull(stages.get(name));
  }

  void setStage(String name, FleetProgress.StageState state) {
    stages.put(name, state);
  }

  /** The last release that has passed the stage and has not failed since; 0 for none. */
  int passed(String stage) {
    return stage(stage).passed().stream()
        .filter(number -> release(number).active())
        .reduce(0, Math::max);
  }

  /** Not so for one that has failed, or that a cluster has brought along from an earlier stage. */
  boolean mayHaveItsRelease(FleetCluster cluster) {
    int own = member(cluster).release();
    FleetProgress.StageState stage = stage(seen.spec().stageOf(cluster.labels()).name());
    return release(own).active()
        && (stage.passed().contains(own)
            || (stage.trial() != null && stage.trial().release() == own && stage.trial().begun()));
  }

  ClusterContent content(FleetCluster cluster, int release) {
    ClusterContent content =
        contents.of(release(release), cluster.name(), member(cluster).inputsOf(release));
    return cluster.nodes() == null ? content.withoutVersions() : content;
  }

  /**
   * How it stands against the release that it has, which it must. This notes how far it has come.
   */
  ClusterSync sync(FleetCluster cluster) {
    ClusterSync known = syncs.get(cluster.name());
    if (known != null) {
      return known;
    }
    FleetMember member = member(cluster);
    ClusterSync sync =
        ClusterSync.of(seen, approved, cluster, member, content(cluster, member.release()));
    Instant erringSince =
        sync.erring() == null ? null : requireNonNullElse(member.erringSince(), now);
    if (erringSince != null
        && sync.state() == MemberState.UPDATING
        && reached(erringSince.plus(requireNonNull(sync.erring()).patience()))) {
      sync = sync.failed();
    }
    FleetMemberBuilder next =
        member.with().stored(member.stored() || sync.stored()).erringSince(erringSince);
    if (sync.state() == MemberState.HEALTHY && !member.proven()) {
      next.step(FleetMember.Step.PROVEN).since(now).troubled(false);
    } else if (sync.answered() && member.step() == FleetMember.Step.GIVEN) {
      next.step(FleetMember.Step.STARTED);
    }
    members.put(cluster.name(), next.build());
    syncs.put(cluster.name(), sync);
    return sync;
  }

  /** How it would stand if it were given this release now. */
  ClusterSync preview(FleetCluster cluster, int release) {
    return ClusterSync.of(
        seen, approved, cluster, given(member(cluster), release, false), content(cluster, release));
  }

  void give(FleetCluster cluster, int release, boolean rollback) {
    boolean troubled =
        member(cluster).release() != 0 && sync(cluster).state() == MemberState.FAILED;
    turns = before.turns() + 1;
    update(cluster, member -> given(member, release, rollback).withTroubled(troubled));
    syncs.remove(cluster.name());
  }

  /** The release is over. A rollback can still follow one that halted. */
  void fail(int number, Release.State state, String why) {
    Release release = release(number);
    releases.put(
        number, release.withState(state).withFailure(requireNonNullElse(release.failure(), why)));
    if (!failed.contains(release.digest())) {
      failed.add(release.digest());
    }
  }

  void noteVerdict(int release, String stage, FleetStatus.Verdict verdict) {
    releases.put(release, release(release).withVerdict(stage, verdict));
  }

  /** Whether a time has come. If not, the Fleet runs again then. */
  boolean reached(Instant time) {
    if (now.isBefore(time) && (wakeAt == null || time.isBefore(wakeAt))) {
      wakeAt = time;
    }
    return !now.isBefore(time);
  }

  Optional<Instant> wakeAt() {
    return Optional.ofNullable(wakeAt);
  }

  /** Drops what nothing refers to any more. */
  FleetProgress toProgress() {
    Set<Integer> used =
        new HashSet<>(releases.descendingKeySet().stream().limit(RELEASES_SHOWN).toList());
    stages.replaceAll(
        (name, stage) ->
            new FleetProgress.StageState(
                last(
                    stage.passed().stream().filter(number -> release(number).active()).toList(),
                    PASSED_KEPT),
                stage.trial(),
                stage.rollout()));
    stages
        .values()
        .forEach(
            stage -> {
              used.addAll(stage.passed());
              Stream.ofNullable(stage.trial()).forEach(trial -> used.add(trial.release()));
            });
    members.values().forEach(member -> used.add(member.release()));
    releases.keySet().retainAll(used);
    int oldest = releases.isEmpty() ? 0 : releases.firstKey();
    members.replaceAll(
        (name, member) ->
            member.inputs().size() == 1
                ? member
                : member.withInputs(
                    member
                        .inputs()
                        .subList(
                            member.inputs().indexOf(member.inputsOf(oldest)),
                            member.inputs().size())));
    return before
        .with()
        .releases(List.copyOf(releases.values()))
        .stages(new TreeMap<>(stages))
        .members(new TreeMap<>(members))
        .failed(last(failed, FAILURES_KEPT))
        .approved(new TreeSet<>(approved))
        .turns(turns)
        .build();
  }

  private FleetMember given(FleetMember member, int release, boolean rollback) {
    return member
        .with()
        .release(release)
        .step(FleetMember.Step.GIVEN)
        .stored(false)
        .since(now)
        .turn(rollback ? member.turn() : before.turns() + 1)
        .rollback(rollback)
        .raised(member.raised() && !member.proven())
        .erringSince(null)
        .build();
  }

  private static <T> List<T> last(List<T> all, int count) {
    return List.copyOf(all.subList(Math.max(0, all.size() - count), all.size()));
  }
}
