package dev.slipway.addons.release;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.cluster.ObjectReadiness;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.graph.StepState;
import dev.slipway.kube.diagnosis.WorkloadDiagnoses;
import java.util.Optional;

/** Tells a release that has broken from one that only waits, as for a new Node's Pod. */
final class ReleasePods {
  private ReleasePods() {}

  /** It gives only a fault's summary, which cannot quote the release's values. */
  static Optional<StepState> degraded(
      StepContext context, String revision, ObjectReadiness readiness) {
    WorkloadDiagnoses diagnoses =
        context.cache().get("pods " + revision, WorkloadDiagnoses.class, WorkloadDiagnoses::new);
    Optional<StepState> state =
        readiness.unhealthyWorkloads().entrySet().stream()
            .flatMap(
                workload ->
                    diagnoses
                        .faultOf(
                            workload.getKey(),
                            workload.getValue(),
                            false,
                            context.watches(),
                            context.target().api())
                        .stream())
            .findFirst()
            .map(fault -> new StepState.Working(AddonReason.DEGRADED.because(fault.summary())));
    diagnoses.endRun().ifPresent(context::recheckAt);
    return state;
  }
}
