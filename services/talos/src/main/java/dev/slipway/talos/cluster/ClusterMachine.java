package dev.slipway.talos.cluster;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.talos.change.DisruptionBudget;
import dev.slipway.talos.status.MachineReason;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Machine, as its Cluster sees it.
 *
 * @param pool empty for one outside pools
 * @param talosAddress where its Talos API has answered
 * @param joined for a control plane: it has been seen to run etcd
 * @param current its status is of its own newest generation and of the Cluster's
 * @param readiness its Ready condition
 * @param failed it has worked, and has stopped
 */
record ClusterMachine(
    String name,
    String uid,
    MachineSpec.Role role,
    String pool,
    boolean marked,
    boolean existing,
    boolean deleting,
    @Nullable String talosAddress,
    boolean joined,
    boolean current,
    Condition readiness,
    MachineStatus details,
    boolean failed) {
  static ClusterMachine of(Snapshot<MachineSpec, MachineStatus> machine, long clusterGeneration) {
    Optional<MachineStatus> status = machine.details();
    return new ClusterMachine(
        machine.name(),
        machine.metadata().uid(),
        machine.spec().role(),
        machine.spec().membership() == null
            ? ""
            : machine.metadata().labels().getOrDefault(MachinePoolSpec.POOL_LABEL, ""),
        machine.spec().bootstrap(),
        machine.spec().existing() != null,
        machine.metadata().deleting(),
        status.map(MachineStatus::talosAddress).orElse(null),
        status.map(MachineStatus::bootstrapReady).orElse(false),
        machine.observed()
            && status.filter(seen -> seen.clusterGeneration() == clusterGeneration).isPresent(),
        machine.readyCondition(),
        status.orElse(MachineStatus.NONE),
        machine.status().phase().equals(Status.FAILED));
  }

  boolean controlPlane() {
    return role == MachineSpec.Role.CONTROLPLANE;
  }

  boolean ready() {
    return current && readiness.holds();
  }

  boolean refusesChange() {
    return halted() || (current && Obstacle.of(readiness).is(MachineReason.CHANGE_NOT_SUPPORTED));
  }

  /** Its node does not match the specs yet. */
  boolean behind() {
    return details.pending() != null;
  }

  boolean waitsForTurn() {
    return Obstacle.of(readiness).is(MachineReason.WAITING_FOR_TURN);
  }

  boolean hasTicket() {
    return details.pending() != null && details.pending().ticket() != null;
  }

  private boolean halted() {
    return current && details.pending() != null && details.pending().halted();
  }

  DisruptionBudget.Node forBudget() {
    return new DisruptionBudget.Node(
        name,
        controlPlane(),
        pool,
        current,
        (joined || existing) && !deleting && !details.available(),
        details.pending());
  }

  /** What it waits for, to follow its name in a sentence. */
  String waitsFor() {
    return current ? readiness.message() : "It has not looked at the newest spec yet";
  }
}
