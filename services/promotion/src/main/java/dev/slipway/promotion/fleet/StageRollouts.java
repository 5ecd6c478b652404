package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Metadata;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A stage's objectives are judged by a Rollout. Its one target is all changed clusters together, so
 * its chance of error is that of the stage, however many there are.
 */
final class StageRollouts {
  private static final int ENDED_KEPT = 10;

  private StageRollouts() {}

  /** Each trial has a name of its own, so that no earlier verdict can pass for its own. */
  static Map.Entry<String, RolloutSpec> of(
      FleetDraft draft, FleetSpec.Stage stage, StageTrial trial, List<FleetCluster> judged) {
    Metadata fleet = draft.seen.fleet();
    String policy = requireNonNull(draft.seen.spec().promotion().policyRef());
    Duration duration = requireNonNullElse(stage.duration(), Duration.ZERO);
    Stream<FleetCluster> rest =
        draft.seen.clusters().stream()
            .filter(
                cluster -> {
                  int own = draft.member(cluster).release();
                  return own != 0 && own < trial.release() && draft.release(own).active();
                });
    String name =
        ChildMatching.shortened(
            fleet.name() + "-" + stage.name() + "-" + trial.release(),
            List.of(
                fleet.uid(), stage.name(), trial.release(), trial.startedAt(), policy, duration));
    return Map.entry(
        name,
        new RolloutSpec(
            fleet.name(),
            new RolloutSpec.Subject(Kinds.FLEET.name(), fleet.name()),
            policy,
            draft.passed(stage.name()) == 0 ? "none" : "release " + draft.passed(stage.name()),
            "release " + trial.release(),
            List.of(
                new RolloutSpec.Target(
                    null, fleet.name(), membersOf(judged.stream()), membersOf(rest))),
            null,
            new RolloutSpec.Stage(stage.name(), duration, trial.complete())));
  }

  /** Asks for the wanted ones, ends the Fleet's others, and deletes the oldest of those. */
  static void request(
      Run<?, ?, ?> run,
      Map<String, RolloutSpec> wanted,
      Set<String> onTrial,
      List<Snapshot<RolloutSpec, RolloutStatus>> stored) {
    Map<String, String> labels =
        Map.of(
            RolloutSpec.SUBJECT_LABEL, run.key().name(), FleetSpec.FLEET_LABEL, run.key().name());
    wanted.forEach(
        (name, spec) -> run.request(ChildResource.owned(Kinds.ROLLOUT, name, labels, spec)));
    List<Snapshot<RolloutSpec, RolloutStatus>> over =
        stored.stream()
            .filter(rollout -> !onTrial.contains(rollout.name()))
            .sorted(
                Comparator.comparing(
                        (Snapshot<RolloutSpec, RolloutStatus> rollout) ->
                            rollout.metadata().creationTimestamp())
                    .reversed())
            .toList();
    over.stream()
        .skip(ENDED_KEPT)
        .forEach(rollout -> run.requestDeletion(Kinds.ROLLOUT, rollout.name()));
    RolloutSpec.Ended ended =
        new RolloutSpec.Ended(
            RolloutSpec.Cause.SUPERSEDED, "The Fleet has ended this release's trial in the stage");
    over.stream()
        .limit(ENDED_KEPT)
        .filter(
            rollout ->
                rollout.details().map(RolloutStatus::outcome).isEmpty()
                    && !rollout.metadata().deleting())
        .forEach(
            rollout ->
                run.request(
                    ChildResource.owned(
                        Kinds.ROLLOUT, rollout.name(), labels, rollout.spec().withEnded(ended))));
  }

  private static RolloutSpec.Members membersOf(Stream<FleetCluster> clusters) {
    return new RolloutSpec.Members(List.of(), List.of(), clusters.map(FleetCluster::name).toList());
  }
}
