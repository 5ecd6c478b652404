package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.fleet.FleetStatus.MemberState;
import dev.slipway.model.kinds.fleet.FleetStatus.Verdict;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes releases through one stage, one at a time and in their order. A cluster gets either the
 * release on trial, which every earlier stage has passed, or the last that passed its own stage.
 */
final class StagePlanner {
  private static final int NAMES_SHOWN = 3;

  /**
   * Where a stage stands after this run.
   *
   * @param rollout what is to judge its trial, by name
   * @param waiting why each cluster that is due a release has not been given it
   */
  record Result(
      Verdict verdict,
      String message,
      Optional<Map.Entry<String, RolloutSpec>> rollout,
      Map<String, FleetStatus.Member> waiting) {}

  private record Finding(Verdict verdict, String message) {}

  private final FleetDraft draft;
  private final FleetSpec.Stage stage;
  private final String name;
  private final List<FleetCluster> clusters;
  private final List<FleetSpec.Stage> earlier;
  private final List<FleetSpec.Stage> later;
  private final Map<String, FleetStatus.Member> waiting = new HashMap<>();
  private Optional<Map.Entry<String, RolloutSpec>> rollout = Optional.empty();

  StagePlanner(FleetDraft draft, int index) {
    List<FleetSpec.Stage> stages = draft.seen.spec().stages();
    this.draft = draft;
    this.stage = stages.get(index);
    this.name = stage.name();
    this.clusters = draft.clustersIn(name);
    this.earlier = stages.subList(0, index);
    this.later = stages.subList(index + 1, stages.size());
  }

  static void pass(FleetDraft draft, String stage) {
    FleetProgress.StageState state = draft.stage(stage);
    int release = requireNonNull(state.trial()).release();
    draft.setStage(
        stage,
        new FleetProgress.StageState(
            Stream.concat(state.passed().stream(), Stream.of(release)).toList(),
            null,
            state.rollout()));
    draft.noteVerdict(release, stage, Verdict.PASSED);
  }

  Result plan() {
    while (true) {
      waiting.clear();
      rollout = Optional.empty();
      StageTrial trial = chooseTrial();
      catchUp();
      if (trial == null) {
        return new Result(
            draft.passed(name) == 0 ? Verdict.PENDING : Verdict.PASSED,
            draft.passed(name) == 0
                ? "No release has passed it"
                : "Release " + draft.passed(name) + " has passed",
            rollout,
            waiting);
      }
      Finding finding = judge(trial);
      if (finding.verdict() == Verdict.PASSED) {
        pass(draft, name);
      } else if (finding.verdict() != Verdict.FAILED) {
        boolean stuck = finding.verdict() == Verdict.HELD;
        setTrial(trial().withStuck(stuck));
        if (!stuck || candidate() <= trial.release()) {
          return new Result(
              finding.verdict(),
              "Release " + trial.release() + " " + finding.message(),
              rollout,
              waiting);
        }
      }
    }
  }

  /** The newest release that may enter the stage; 0 for none. */
  private int candidate() {
    if (earlier.isEmpty()) {
      // One that a later release replaced before it began is not tried when that later one fails.
      int newest = draft.newest().map(Release::number).orElse(0);
      return draft.releases.descendingMap().values().stream()
          .filter(
              release ->
                  release.active() && (release.number() == newest || !release.verdicts().isEmpty()))
          .map(Release::number)
          .findFirst()
          .orElse(0);
    }
    int offered = draft.passed(earlier.get(earlier.size() - 1).name());
    return offered <= allowed() ? offered : 0;
  }

  /** A stage that has just been put ahead of this one has passed nothing yet. */
  private int allowed() {
    return earlier.stream()
        .mapToInt(other -> draft.passed(other.name()))
        .min()
        .orElse(Integer.MAX_VALUE);
  }

  private @Nullable StageTrial chooseTrial() {
    StageTrial trial = draft.stage(name).trial();
    int candidate = candidate();
    if (trial != null
        && (!draft.release(trial.release()).active()
            || trial.release() > allowed()
            || (candidate > trial.release() && (trial.stuck() || !trial.begun())))) {
      if (trial.begun() && draft.release(trial.release()).verdicts().get(name) != Verdict.FAILED) {
        draft.noteVerdict(
            trial.release(),
            name,
            draft.release(trial.release()).active() ? Verdict.SUPERSEDED : Verdict.FAILED);
      }
      trial = null;
    }
    if (trial == null && candidate > draft.passed(name)) {
      trial = StageTrial.of(candidate, draft.now);
    }
    setTrial(trial);
    return trial;
  }

  /** Brings new, returning and unchanged clusters to the last release that passed. */
  private void catchUp() {
    int passed = draft.passed(name);
    List<FleetCluster> behind = new ArrayList<>();
    for (FleetCluster cluster : clusters) {
      int own = draft.member(cluster).release();
      if (own != 0
          && own < passed
          && draft.content(cluster, own).equals(draft.content(cluster, passed))) {
        draft.update(cluster, member -> member.withRelease(passed));
      } else if (own < passed) {
        behind.add(cluster);
      }
    }
    admit(behind, passed);
  }

  private Finding judge(StageTrial given) {
    int release = given.release();
    if (clusters.isEmpty()) {
      return new Finding(Verdict.HELD, "is held, since the stage has no cluster");
    }
    List<FleetCluster> enrolled = enrol(given);
    if (enrolled.isEmpty()) {
      return clusters.stream().anyMatch(cluster -> changes(cluster, release))
          ? new Finding(Verdict.HELD, "is held, since no cluster of the stage can test it")
          : untestedVersions(release).orElse(new Finding(Verdict.PASSED, ""));
    }
    if (stage.approval() && !trial().approved()) {
      enrolled.forEach(
          cluster ->
              await(cluster, MemberState.WAITING, "Release " + release + " waits for approval"));
      return new Finding(Verdict.AWAITING_APPROVAL, "waits for approval");
    }
    Optional<Finding> failure = failure(enrolled, release);
    if (failure.isPresent()) {
      return failure.get();
    }
    admit(enrolled.stream().filter(cluster -> isDue(cluster, release)).toList(), release);
    List<FleetCluster> takers =
        enrolled.stream().filter(cluster -> draft.member(cluster).release() == release).toList();
    takers.forEach(draft::sync);
    Instant movedAt =
        takers.stream()
            .map(cluster -> draft.member(cluster).since())
            .max(Comparator.naturalOrder())
            .orElse(trial().movedAt());
    setTrial(
        trial()
            .withBegun(trial().begun() || !takers.isEmpty())
            .withMovedAt(Collections.max(List.of(movedAt, trial().startedAt()))));
    Optional<Finding> unfinished = unfinished(enrolled, release);
    if (unfinished.isEmpty() && trial().verifyingSince() == null) {
      // Those that were passed over get the release once it has passed.
      setTrial(trial().withVerifyingSince(draft.now).withClusters(namesOf(takers)));
    }
    Optional<Finding> objectives = objectives(takers, unfinished.isEmpty());
    if (objectives.filter(found -> found.verdict() == Verdict.FAILED).isPresent()) {
      return objectives.get();
    }
    return unfinished
        .or(this::soak)
        .or(() -> objectives)
        .or(() -> untestedVersions(release))
        .orElse(new Finding(Verdict.PASSED, ""));
  }

  /** A cluster that joins a trial under way gets the last release that passed, if there is one. */
  private List<FleetCluster> enrol(StageTrial trial) {
    List<FleetCluster> able =
        clusters.stream()
            .filter(cluster -> draft.member(cluster).release() <= trial.release())
            .toList();
    List<FleetCluster> enrolled =
        able.stream().filter(cluster -> trial.clusters().contains(cluster.name())).toList();
    if (!trial.begun()
        || enrolled.isEmpty()
        || (draft.passed(name) == 0 && trial.verifyingSince() == null)) {
      boolean anew = enrolled.isEmpty() && trial.begun();
      enrolled = able.stream().filter(cluster -> changes(cluster, trial.release())).toList();
      setTrial(
          (anew ? StageTrial.of(trial.release(), draft.now).withApproved(trial.approved()) : trial)
              .withClusters(namesOf(enrolled)));
    }
    return enrolled;
  }

  /** Against what has passed, and not what the cluster runs, which may be a release that failed. */
  private boolean changes(FleetCluster cluster, int release) {
    int passed = draft.passed(name);
    ClusterContent content = draft.content(cluster, release);
    return passed == 0
        || content.fault() != null
        || !content.equals(draft.content(cluster, passed));
  }

  /** One that is behind takes the last release that passed first, if it can. */
  private boolean isDue(FleetCluster cluster, int release) {
    FleetMember member = draft.member(cluster);
    int passed = draft.passed(name);
    if (member.release() == release) {
      return false;
    }
    if (member.release() < passed) {
      return draft.preview(cluster, passed).state() == MemberState.HELD;
    }
    boolean arriving =
        passed != 0
            && member.release() == passed
            && draft.sync(cluster).state() == MemberState.UPDATING
            && !draft.member(cluster).proven();
    if (arriving) {
      await(cluster, MemberState.UPDATING, draft.sync(cluster).message());
    }
    return !arriving;
  }

  /** Gives the release to as many as the stage lets change at once. */
  private void admit(List<FleetCluster> due, int release) {
    int room = due.isEmpty() ? 0 : stage.concurrentOf(clusters.size()) - busyWith(release);
    for (FleetCluster cluster : due) {
      ClusterSync before = draft.preview(cluster, release);
      boolean writes = !before.stored();
      if (cluster.absence() != null
          || (writes && before.writes().isEmpty() && before.state() == MemberState.HELD)) {
        await(cluster, before.state(), before.message());
      } else if (writes && cluster.closure() != null && !draft.reached(cluster.closure().until())) {
        await(cluster, MemberState.WAITING, "It " + cluster.closure().why());
      } else if (writes && room <= 0) {
        await(cluster, MemberState.WAITING, "It waits for its turn");
      } else {
        waiting.remove(cluster.name());
        draft.give(cluster, release, false);
        room -= writes ? 1 : 0;
      }
    }
  }

  /** Those that took it and are in trouble keep their places, beyond what may be passed over. */
  private int busyWith(int release) {
    int busy = 0;
    int troubled = 0;
    for (FleetCluster cluster : clusters) {
      int own = draft.member(cluster).release();
      if (own != 0 && (own == release || own == draft.passed(name))) {
        MemberState state = draft.sync(cluster).state();
        FleetMember member = draft.member(cluster);
        if (!member.proven() && !member.rollback()) {
          boolean underWay = state == MemberState.UPDATING || (own == release && isSilent(cluster));
          busy += underWay ? 1 : 0;
          troubled += !underWay && own == release ? 1 : 0;
        }
      }
    }
    return busy + Math.max(0, troubled - stage.absentOf(clusters.size()));
  }

  /** It went away in the middle of a release that has not passed, which may be the cause. */
  private boolean isSilent(FleetCluster cluster) {
    FleetMember member = draft.member(cluster);
    return member.release() > draft.passed(name)
        && member.step() == FleetMember.Step.STARTED
        && draft.sync(cluster).state() == MemberState.ABSENT;
  }

  private Optional<Finding> failure(List<FleetCluster> enrolled, int release) {
    return enrolled.stream()
        .filter(
            cluster ->
                draft.member(cluster).release() == release
                    && draft.sync(cluster).state() == MemberState.FAILED
                    && !draft.member(cluster).troubled())
        .findFirst()
        .map(
            cluster ->
                fail(
                    release,
                    "cluster " + cluster.name() + ". " + draft.sync(cluster).message(),
                    draft.sync(cluster).inVersions()));
  }

  private Finding fail(int release, String why, boolean inVersions) {
    boolean holds =
        inVersions || draft.seen.spec().promotion().onFailure() == FleetSpec.OnFailure.HOLD;
    draft.fail(
        release,
        holds ? Release.State.HALTED : Release.State.WITHDRAWN,
        "It failed in stage " + name + ", on " + why);
    draft.noteVerdict(release, name, Verdict.FAILED);
    return new Finding(Verdict.FAILED, "");
  }

  /** Empty if every cluster is healthy on the release, but for those that may be passed over. */
  private Optional<Finding> unfinished(List<FleetCluster> enrolled, int release) {
    Map<MemberState, List<FleetStatus.Member>> byState =
        enrolled.stream()
            .map(cluster -> standing(cluster, release))
            .collect(
                groupingBy(
                    member ->
                        member.state().compareTo(MemberState.HELD) >= 0
                            ? MemberState.HELD
                            : member.state()));
    Function<MemberState, List<FleetStatus.Member>> all =
        state -> byState.getOrDefault(state, List.of());
    String count =
        "runs on "
            + all.apply(MemberState.HEALTHY).size()
            + " of "
            + enrolled.size()
            + " clusters. ";
    if (!all.apply(MemberState.UPDATING).isEmpty()) {
      return Optional.of(
          new Finding(Verdict.UPDATING, count + firstOf(all.apply(MemberState.UPDATING))));
    }
    Optional<FleetCluster> silent =
        clusters.stream()
            .filter(cluster -> draft.member(cluster).release() != 0 && isSilent(cluster))
            .findFirst();
    if (silent.isPresent()) {
      return Optional.of(
          new Finding(
              Verdict.HELD,
              "is held, since "
                  + silent.get().name()
                  + " went away while it was being changed: "
                  + draft.sync(silent.get()).message()));
    }
    List<FleetStatus.Member> absent = all.apply(MemberState.HELD);
    Optional<FleetCluster> closed =
        enrolled.stream()
            .filter(
                cluster ->
                    cluster.closure() != null
                        && standing(cluster, release).state() == MemberState.WAITING)
            .min(Comparator.comparing(cluster -> requireNonNull(cluster.closure()).until()));
    int mayBeAbsent = stage.absentOf(clusters.size());
    if (absent.size() > mayBeAbsent || absent.size() == enrolled.size()) {
      return Optional.of(
          new Finding(
              Verdict.HELD,
              "is held by "
                  + Excerpts.list(
                      absent.stream().map(FleetStatus.Member::name).toList(), NAMES_SHOWN)
                  + (absent.size() > mayBeAbsent ? ", and maxAbsent comes to " + mayBeAbsent : "")
                  + ". "
                  + firstOf(absent)));
    }
    if (closed.isPresent()) {
      return Optional.of(
          new Finding(
              Verdict.AWAITING_WINDOW,
              count + closed.get().name() + " " + requireNonNull(closed.get().closure()).why()));
    }
    return all.apply(MemberState.WAITING).isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Finding(Verdict.UPDATING, count + firstOf(all.apply(MemberState.WAITING))));
  }

  private FleetStatus.Member standing(FleetCluster cluster, int release) {
    if (draft.member(cluster).release() != release) {
      return requireNonNullElse(
          waiting.get(cluster.name()),
          new FleetStatus.Member(
              cluster.name(),
              null,
              MemberState.UPDATING,
              "It takes the last release that passed first"));
    }
    ClusterSync sync = draft.sync(cluster);
    return new FleetStatus.Member(cluster.name(), release, sync.state(), sync.message());
  }

  private Optional<Finding> soak() {
    Instant end =
        requireNonNull(trial().verifyingSince())
            .plus(requireNonNullElse(stage.duration(), Duration.ZERO));
    return draft.reached(end)
        ? Optional.empty()
        : Optional.of(
            new Finding(
                Verdict.VERIFYING,
                "runs on its clusters, and can pass at " + end.truncatedTo(ChronoUnit.SECONDS)));
  }

  /** A later stage must not be the first to try a new Talos or Kubernetes. */
  private Optional<Finding> untestedVersions(int release) {
    if (draft.release(release).template().versions() == null
        || clusters.stream().anyMatch(cluster -> cluster.nodes() != null)) {
      return Optional.empty();
    }
    return later.stream()
        .flatMap(other -> draft.clustersIn(other.name()).stream())
        .filter(
            cluster ->
                VersionStep.of(cluster.nodes(), draft.content(cluster, release).versions(), false)
                        .raised()
                    != null)
        .findFirst()
        .map(
            cluster ->
                new Finding(
                    Verdict.HELD,
                    "would upgrade "
                        + cluster.name()
                        + ", and no cluster of this stage takes its versions from the Fleet"));
  }

  /** Empty if the objectives have passed, or there are none. */
  private Optional<Finding> objectives(List<FleetCluster> takers, boolean allRunIt) {
    if (draft.seen.spec().promotion().policyRef() == null) {
      return Optional.empty();
    }
    // A cluster is judged only once no reading can reach back to before it ran the release.
    List<FleetCluster> proven =
        takers.stream().filter(cluster -> draft.member(cluster).proven()).toList();
    List<FleetCluster> judged =
        proven.stream()
            .filter(
                cluster -> draft.reached(draft.member(cluster).since().plus(draft.seen.queryLag())))
            .toList();
    if (judged.isEmpty()) {
      return Optional.of(new Finding(Verdict.VERIFYING, "waits for its first reading"));
    }
    setTrial(
        trial().withComplete(trial().complete() || (allRunIt && judged.size() == proven.size())));
    Map.Entry<String, RolloutSpec> wanted = StageRollouts.of(draft, stage, trial(), judged);
    rollout = Optional.of(wanted);
    draft.setStage(
        name, new FleetProgress.StageState(draft.stage(name).passed(), trial(), wanted.getKey()));
    Snapshot<RolloutSpec, RolloutStatus> found =
        draft
            .seen
            .rollouts()
            .apply(wanted.getKey())
            .filter(each -> each.details().isPresent())
            .orElse(null);
    if (found == null) {
      return Optional.of(new Finding(Verdict.VERIFYING, "waits for its first reading"));
    }
    RolloutStatus.Outcome outcome = found.details().orElseThrow().outcome();
    if (outcome != null) {
      return outcome.result() == RolloutStatus.Result.PROMOTED
          ? Optional.empty()
          : Optional.of(fail(trial().release(), "its objectives. " + outcome.message(), false));
    }
    boolean stuck = Set.of(RolloutStatus.PAUSED, Status.PENDING).contains(found.status().phase());
    return Optional.of(
        new Finding(
            stuck ? Verdict.HELD : Verdict.VERIFYING,
            "is being judged. " + found.readyCondition().message()));
  }

  private void await(FleetCluster cluster, MemberState state, String why) {
    waiting.put(cluster.name(), new FleetStatus.Member(cluster.name(), null, state, why));
  }

  private StageTrial trial() {
    return requireNonNull(draft.stage(name).trial());
  }

  private void setTrial(@Nullable StageTrial trial) {
    draft.setStage(name, draft.stage(name).with(trial));
  }

  private static Set<String> namesOf(List<FleetCluster> clusters) {
    return clusters.stream().map(FleetCluster::name).collect(toCollection(TreeSet::new));
  }

  private static String firstOf(List<FleetStatus.Member> members) {
    return members.get(0).name() + ": " + members.get(0).message();
  }
}
