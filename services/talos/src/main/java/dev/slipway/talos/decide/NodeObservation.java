package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.PollInterval;
import dev.slipway.talos.status.TalosStatus;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The input of every decision about a provisioned node.
 *
 * @param machine with the status that the last run left
 * @param claim the Machine's own
 * @param hasSecrets the Cluster's secrets can be read, so that Talos can be asked
 * @param health whether the node works, as far as the watch on its Node knows
 * @param inspection null until a decision asks for one, and again after each action
 * @param approved the digest of the plan that a person has approved
 * @param freshTicket for a turn that is asked for now
 */
@RecordBuilder
public record NodeObservation(
    Snapshot<MachineSpec, MachineStatus> machine,
    Snapshot<ClusterSpec, ClusterStatus> cluster,
    @Nullable Snapshot<HostClaimSpec, HostClaimStatus> claim,
    boolean hasSecrets,
    MachineState state,
    Report health,
    NodePlan plan,
    @Nullable NodeInspection inspection,
    @Nullable String approved,
    String freshTicket,
    Instant now)
    implements NodeObservationBuilder.With {

  boolean controlPlane() {
    return machine.spec().role() == MachineSpec.Role.CONTROLPLANE;
  }

  @Nullable PoolMembership membership() {
    return machine.spec().membership();
  }

  boolean existing() {
    return machine.spec().existing() != null;
  }

  /**
   * Whether the node's disk is this Machine's to wipe. One that has lost its host wipes nothing.
   */
  boolean ownsDisk() {
    return existing() || claimStatus().filter(HostClaimStatus::provisioned).isPresent();
  }

  boolean works() {
    return health.readiness().holds();
  }

  /** Whether the last run showed a plan for approval. */
  boolean held() {
    return machine.status().held() != null;
  }

  Optional<HostClaimStatus> claimStatus() {
    return Optional.ofNullable(claim).flatMap(Snapshot::details);
  }

  /** Whether an inspection must come first. */
  boolean lacks(NodeInspection.Scope scope) {
    return inspection == null || inspection.scope().compareTo(scope) < 0;
  }

  NodeInspection inspected() {
    return requireNonNull(inspection);
  }

  /** The generations of the Cluster and the Machine. */
  String specs() {
    return cluster.metadata().generation() + "/" + machine.metadata().generation();
  }

  boolean hasPassed(Instant since, Duration time) {
    return now.isAfter(since.plus(time));
  }

  /** A report that is not Ready, in the phase Updating or Deleting. */
  Report waiting(Obstacle obstacle) {
    return Report.waiting(
        machine.metadata().deleting() ? Status.DELETING : TalosStatus.UPDATING, obstacle);
  }

  /** For a wait that no watch ends, so that it must be polled. */
  Report polling(Report waiting) {
    return PollInterval.again(machine, now, waiting);
  }

  /** For a wait that the watch on the Node ends, so that slow polling is enough. */
  Report awaitingNode(Report waiting) {
    return PollInterval.again(machine, now, waiting, PollInterval.SOON);
  }

  Report awaitingKubernetes(String message) {
    return waiting(MachineReason.WAITING_FOR_KUBERNETES_API.because(message, cluster.name()))
        .recheckAfter(PollInterval.SOON);
  }
}
