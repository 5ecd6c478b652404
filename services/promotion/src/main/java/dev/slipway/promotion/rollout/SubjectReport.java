package dev.slipway.promotion.rollout;

import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.Kind;
import dev.slipway.model.Spec;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the status of a Rollout's Application or MachinePool says of the canary.
 *
 * @param canary the last report that could be believed
 * @param staleBecause why the present status cannot be; no step starts or passes meanwhile
 */
public record SubjectReport(CanaryState canary, @Nullable String staleBecause) {
  static SubjectReport readyAt(int step, double weight) {
    return new SubjectReport(
        new CanaryState(new CanaryState.Reached(step, weight, true), null, false), null);
  }

  /** Reads the subject, whose other changes then do not wake the Rollout. */
  static SubjectReport read(Run<RolloutSpec, RolloutStatus, ?> run) {
    return run.spec().subject().kind().equals(Kinds.MACHINE_POOL.name())
        ? read(run, Kinds.MACHINE_POOL, MachinePoolStatus::rollouts)
        : read(run, Kinds.APPLICATION, ApplicationStatus::rollouts);
  }

  boolean reached(int step) {
    return staleBecause == null && canary.reached() != null && canary.reached().step() == step;
  }

  boolean ready(int step) {
    return reached(step) && canary.reached() != null && canary.reached().ready();
  }

  /** The text, followed by what the canary waits for if that is known. */
  String explain(String text) {
    String cause = staleBecause != null ? staleBecause : canary.waitingFor();
    return cause == null ? text : text + ": " + cause;
  }

  private static <S extends Spec, D> SubjectReport read(
      Run<RolloutSpec, RolloutStatus, ?> run,
      Kind<S, D> kind,
      Function<D, List<RolloutObservation>> observations) {
    Snapshot<RolloutSpec, RolloutStatus> rollout = run.resource();
    Optional<Snapshot<S, D>> found = run.find(kind, rollout.spec().subject().name());
    if (found.isEmpty()) {
      return stale(rollout, "does not exist");
    }
    Function<Snapshot<S, D>, SubjectReport> part =
        subject -> of(rollout, subject, subject.details().map(observations).orElse(List.of()));
    run.wakeOnlyFor(kind, found.get(), part);
    return part.apply(found.get());
  }

  private static SubjectReport of(
      Snapshot<RolloutSpec, RolloutStatus> rollout,
      Snapshot<?, ?> subject,
      List<RolloutObservation> observations) {
    // In each of these cases the status still has the details of an earlier run.
    if (holds(subject, "Suspended")) {
      return stale(rollout, "is suspended");
    }
    if (subject.metadata().deleting()) {
      return stale(rollout, "is being deleted");
    }
    if (!subject.observed() || holds(subject, "Outdated")) {
      return stale(rollout, "has not reported on its newest spec");
    }
    if (subject.status().phase().equals("Error")) {
      return stale(rollout, "reports an error");
    }
    return observations.stream()
        .filter(seen -> seen.name().equals(rollout.name()) && seen.goesWith(rollout.spec()))
        .findFirst()
        .map(seen -> new SubjectReport(seen.canary(), null))
        .orElseGet(() -> stale(rollout, "has no current report on the canary"));
  }

  private static SubjectReport stale(Snapshot<RolloutSpec, RolloutStatus> rollout, String why) {
    // A Rollout that ended under release 0.1.0 has no canary in its status, and is told of none.
    boolean running = rollout.details().map(RolloutStatus::outcome).isEmpty();
    RolloutSpec.Subject subject = rollout.spec().subject();
    return new SubjectReport(
        rollout.details().map(RolloutStatus::canary).orElse(new CanaryState(null, null, running)),
        subject.kind() + " " + subject.name() + " " + why);
  }

  private static boolean holds(Snapshot<?, ?> subject, String condition) {
    return subject.status().condition(condition).filter(Condition::holds).isPresent();
  }
}
