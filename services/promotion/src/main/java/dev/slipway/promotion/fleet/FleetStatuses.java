package dev.slipway.promotion.fleet;

import dev.slipway.model.Excerpts;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.fleet.FleetStatus.MemberState;
import dev.slipway.model.kinds.fleet.FleetStatus.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Builds a Fleet's status from the run's decisions. */
final class FleetStatuses {
  private static final int RELEASES_SHOWN = 10;
  private static final int LONGEST_MESSAGE = 300;

  private FleetStatuses() {}

  static FleetStatus of(FleetDraft draft, List<StagePlanner.Result> results) {
    List<FleetStatus.Stage> stages = new ArrayList<>();
    for (int index = 0; index < results.size(); index++) {
      stages.add(stage(draft, draft.seen.spec().stages().get(index).name(), results.get(index)));
    }
    return new FleetStatus(
        draft.releases.descendingMap().values().stream()
            .limit(RELEASES_SHOWN)
            .map(release -> release(release, stages))
            .toList(),
        stages);
  }

  private static FleetStatus.Release release(Release release, List<FleetStatus.Stage> stages) {
    Map<String, Verdict> verdicts = new TreeMap<>(release.verdicts());
    stages.stream()
        .filter(stage -> Objects.equals(stage.release(), release.number()))
        .forEach(stage -> verdicts.put(stage.name(), stage.verdict()));
    return new FleetStatus.Release(
        release.number(), release.createdAt(), release.summary(), release.failure(), verdicts);
  }

  private static FleetStatus.Stage stage(
      FleetDraft draft, String name, StagePlanner.Result result) {
    StageTrial trial = draft.stage(name).trial();
    int passed = draft.passed(name);
    Release failed =
        draft
            .newest()
            .filter(release -> trial == null && release.verdicts().get(name) == Verdict.FAILED)
            .orElse(null);
    boolean moves =
        trial != null && (result.verdict() == Verdict.UPDATING || result.verdict() == Verdict.HELD);
    return new FleetStatus.Stage(
        name,
        numberOf(trial != null ? trial.release() : failed != null ? failed.number() : passed),
        numberOf(passed),
        failed != null ? Verdict.FAILED : result.verdict(),
        failed != null
            ? "Release " + failed.number() + " is over. " + failed.failure()
            : result.message(),
        trial != null && moves ? trial.movedAt() : null,
        draft.stage(name).rollout(),
        draft.clustersIn(name).stream()
            .map(cluster -> member(draft, cluster, result.waiting().get(cluster.name())))
            .toList());
  }

  private static FleetStatus.Member member(
      FleetDraft draft, FleetCluster cluster, FleetStatus.@Nullable Member waiting) {
    int own = draft.member(cluster).release();
    MemberState state = waiting == null ? MemberState.WAITING : waiting.state();
    String message = waiting == null ? "No release has reached it" : waiting.message();
    if (own != 0) {
      ClusterSync sync = draft.sync(cluster);
      if (!draft.release(own).active()) {
        state = Collections.max(List.of(sync.state(), MemberState.HELD));
        message =
            "It has release "
                + own
                + ", which has failed"
                + (sync.state() == MemberState.HEALTHY ? "" : ". " + sync.message());
      } else if (waiting == null || sync.state().compareTo(state) > 0) {
        state = sync.state();
        message = state == MemberState.HEALTHY ? null : sync.message();
      }
    }
    return new FleetStatus.Member(
        cluster.name(),
        numberOf(own),
        state,
        message == null ? null : Excerpts.text(message, LONGEST_MESSAGE));
  }

  private static @Nullable Integer numberOf(int release) {
    return release == 0 ? null : release;
  }
}
