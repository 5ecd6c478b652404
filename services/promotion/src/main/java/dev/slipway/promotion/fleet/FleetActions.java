package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.slipway.model.Action;
import dev.slipway.model.kinds.fleet.FleetSpec;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What promote, abort, retry and rollback do to a Fleet. */
final class FleetActions {
  static final Set<Action.Verb> VERBS =
      Set.of(Action.Verb.PROMOTE, Action.Verb.ABORT, Action.Verb.RETRY, Action.Verb.ROLLBACK);

  private FleetActions() {}

  /** Returns why it is refused, if so. */
  static Optional<String> apply(FleetDraft draft, Action action) {
    return switch (action.verb()) {
      case PROMOTE -> promote(draft);
      case ABORT ->
          withdrawAbove(
              draft, lastThroughAllStages(draft), "A person aborted it", "no release is under way");
      case RETRY -> retry(draft);
      case ROLLBACK -> rollBack(draft, action.target());
      default -> Optional.empty();
    };
  }

  /** It passes one stage: the first that is held, or else the first. It replaces no approval. */
  private static Optional<String> promote(FleetDraft draft) {
    List<FleetSpec.Stage> open =
        draft.seen.spec().stages().stream()
            .filter(
                stage ->
                    Optional.ofNullable(draft.stage(stage.name()).trial())
                        .filter(trial -> draft.release(trial.release()).active())
                        .isPresent())
            .toList();
    Function<FleetSpec.Stage, StageTrial> trialOf =
        stage -> requireNonNull(draft.stage(stage.name()).trial());
    FleetSpec.Stage stage =
        open.stream().min(Comparator.comparing(each -> !trialOf.apply(each).stuck())).orElse(null);
    if (stage == null) {
      return Optional.of("no release is under way");
    }
    if (stage.approval()
        && !trialOf.apply(stage).approved()
        && !draft.clustersIn(stage.name()).isEmpty()) {
      return Optional.of("stage " + stage.name() + " waits for slipway approve");
    }
    StagePlanner.pass(draft, stage.name());
    return Optional.empty();
  }

  private static Optional<String> retry(FleetDraft draft) {
    Optional<Release> failed = draft.newest().filter(release -> !release.active());
    failed.ifPresent(release -> ReleaseCutter.repeat(draft, release));
    return failed.isPresent() ? Optional.empty() : Optional.of("its newest release has not failed");
  }

  private static Optional<String> rollBack(FleetDraft draft, @Nullable String target) {
    int running =
        draft.members.values().stream()
            .map(FleetMember::release)
            .filter(
                number -> number != 0 && draft.release(number).state() != Release.State.WITHDRAWN)
            .reduce(0, Math::max);
    List<Integer> earlier =
        lastStage(draft).passed().stream()
            .filter(number -> number < running && draft.release(number).active())
            .toList();
    if (earlier.isEmpty()) {
      return Optional.of("no earlier release has passed every stage");
    }
    Optional<Integer> goal =
        earlier.stream()
            .filter(number -> target == null || target.equals(number.toString()))
            .reduce((older, newer) -> newer);
    return goal.isEmpty()
        ? Optional.of(
            "it can go back to these releases: "
                + earlier.stream().map(String::valueOf).collect(joining(", ")))
        : withdrawAbove(
            draft,
            goal.get(),
            "A person rolled the Fleet back to release " + goal.get(),
            "nothing is newer");
  }

  private static Optional<String> withdrawAbove(
      FleetDraft draft, int kept, String why, String ifNone) {
    List<Integer> newer =
        draft.releases.tailMap(kept, false).values().stream()
            .filter(release -> release.state() != Release.State.WITHDRAWN)
            .map(Release::number)
            .toList();
    newer.forEach(number -> draft.fail(number, Release.State.WITHDRAWN, why));
    return newer.isEmpty() ? Optional.of(ifNone) : Optional.empty();
  }

  private static int lastThroughAllStages(FleetDraft draft) {
    return lastStage(draft).passed().stream()
        .filter(number -> draft.release(number).active())
        .reduce(0, Math::max);
  }

  private static FleetProgress.StageState lastStage(FleetDraft draft) {
    List<FleetSpec.Stage> stages = draft.seen.spec().stages();
    return draft.stage(stages.get(stages.size() - 1).name());
  }
}
