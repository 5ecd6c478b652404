package dev.slipway.talos.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.Obstacle;
import dev.slipway.talos.secrets.BootstrapRecord;
import dev.slipway.talos.status.ClusterReason;
import java.util.List;
import java.util.Optional;

/**
 * Decides which node bootstraps etcd. Any control plane that has not joined would obey and start a
 * second cluster, so only one is ever asked.
 */
final class BootstrapPlanner {
  sealed interface Decision {}

  /** etcd exists, and this is the record to keep of it. */
  record Done(BootstrapRecord record) implements Decision {}

  /** Store the record, then ask its node. */
  record Ask(BootstrapRecord record) implements Decision {}

  record Wait(Obstacle obstacle) implements Decision {}

  /**
   * Store that the cluster runs already, so that this holds once its Machines are gone; then wait.
   */
  record AwaitExisting(Obstacle obstacle) implements Decision {}

  private BootstrapPlanner() {}

  static Decision decide(
      Optional<BootstrapRecord> recorded, List<ClusterMachine> machines, String endpoint) {
    if (recorded.filter(BootstrapRecord::done).isPresent()) {
      return new Done(recorded.get());
    }
    Optional<ClusterMachine> joined =
        machines.stream().filter(machine -> machine.controlPlane() && machine.joined()).findFirst();
    boolean existing =
        recorded.filter(BootstrapRecord::existing).isPresent()
            || machines.stream().anyMatch(ClusterMachine::existing);
    if (joined.isPresent()) {
      return new Done(
          recorded
              .filter(record -> !record.existing())
              .orElseGet(() -> recordOf(joined.get(), endpoint, existing))
              .completed());
    }
    if (existing) {
      return new AwaitExisting(
          ClusterReason.WAITING_FOR_EXISTING_ETCD.because(
              "Waiting for the running cluster's etcd. "
                  + machines.stream()
                      .filter(machine -> machine.existing() && machine.controlPlane())
                      .findFirst()
                      .map(machine -> machine.name() + ": " + machine.waitsFor())
                      .orElse("No existing Machine is a control plane")));
    }
    List<ClusterMachine> staying =
        machines.stream().filter(machine -> !machine.deleting()).toList();
    return recorded
        .map(record -> askAgain(record, staying))
        .orElseGet(() -> choose(staying, endpoint));
  }

  private static Decision askAgain(BootstrapRecord record, List<ClusterMachine> machines) {
    if (machines.stream().anyMatch(machine -> machine.uid().equals(record.machineUid()))) {
      return new Ask(record);
    }
    return new Wait(
        ClusterReason.BOOTSTRAP_OUTCOME_UNKNOWN.because(
            "Machine "
                + record.machine()
                + " at "
                + record.address()
                + " was asked to bootstrap etcd, and was deleted before it answered. No other node is asked, since that could start a second cluster"));
  }

  private static Decision choose(List<ClusterMachine> machines, String endpoint) {
    List<ClusterMachine> marked = machines.stream().filter(ClusterMachine::marked).toList();
    if (marked.size() != 1) {
      String isMarked = " of this Cluster is marked to bootstrap etcd";
      return new Wait(
          marked.isEmpty()
              ? ClusterReason.NO_BOOTSTRAP_MACHINE.because("No Machine" + isMarked)
              : ClusterReason.SEVERAL_BOOTSTRAP_MACHINES.because(
                  "More than one Machine" + isMarked));
    }
    ClusterMachine first = marked.get(0);
    if (first.talosAddress() == null
        || !first.current()
        || first.behind()
        || first.refusesChange()) {
      return new Wait(
          ClusterReason.WAITING_FOR_BOOTSTRAP_MACHINE.because(
              "Waiting for Machine " + first.name() + ": " + first.waitsFor(), first.name()));
    }
    return new Ask(recordOf(first, endpoint, false));
  }

  private static BootstrapRecord recordOf(
      ClusterMachine machine, String endpoint, boolean existing) {
    return new BootstrapRecord(
        machine.name(),
        machine.uid(),
        requireNonNullElse(machine.talosAddress(), ""),
        endpoint,
        false,
        existing);
  }
}
