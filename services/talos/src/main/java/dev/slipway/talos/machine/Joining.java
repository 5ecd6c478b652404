package dev.slipway.talos.machine;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.queue.Trigger;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.talos.decide.Notes;
import dev.slipway.talos.decide.Outage;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.NodeWatches;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.TalosStatus;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Follows a provisioned host until its Node is Ready. It changes nothing. */
@Singleton
class Joining {
  private final WorkloadClusters workloads;
  private final NodeWatches nodes;

  /**
   * Machines whose Talos API showed all to be well at the last look. They are asked again only when
   * their timer is due.
   */
  private final Set<ResourceKey> well = ConcurrentHashMap.newKeySet();

  Joining(WorkloadClusters workloads, NodeWatches nodes) {
    this.workloads = workloads;
    this.nodes = nodes;
  }

  Report follow(MachineRun machine, ClusterStatus cluster, TalosNodes talos) {
    Run<MachineSpec, MachineStatus, Notes> run = machine.run;
    boolean wasAvailable = machine.status().available();
    machine.updateStatus(status -> status.withAvailable(false));
    Outage outage = machine.state().outage();
    if (run.triggers().contains(Trigger.TIMER)
        || run.syncRequested()
        || machine.status().talosVersion() == null
        || machine.state().operation() != null
        || outage != null
        || !well.contains(run.key())) {
      well.remove(run.key());
      Optional<Report> waiting = askTalos(machine, cluster, talos);
      if (waiting.isPresent()) {
        return waiting.get();
      }
      well.add(run.key());
    }
    ClusterAccess access = workloads.access(run, run.spec().clusterRef());
    if (!(access instanceof ClusterAccess.Granted granted)) {
      return ((ClusterAccess.Denied) access).report(TalosStatus.JOINING);
    }
    Optional<List<NodeView>> listed =
        nodes.at(granted, run.key(), machine.state().identity(), run.waker());
    if (listed.isEmpty()) {
      // As after a restart of this service. A member is not taken out of its target pools for that.
      machine.updateStatus(
          status -> status.withAvailable(wasAvailable && status.membership() != null));
      return Waits.nodeList(run.spec().clusterRef());
    }
    List<NodeView> candidates =
        listed.get().stream()
            .filter(each -> outage == null || !outage.hasEnded(each.system().bootId()))
            .toList();
    if (machine
        .state()
        .identity()
        .among(candidates)
        .filter(found -> !found.name().equals(machine.state().hostname()))
        .isPresent()) {
      machine.noteOthersAddresses();
    }
    NodeView node = machine.state().identity().among(candidates).orElse(null);
    if (node == null) {
      return machine
          .state()
          .addressConflict()
          .map(hold -> Report.waiting(TalosStatus.BLOCKED, hold))
          .orElseGet(() -> Waits.node(machine.state().ips()));
    }
    machine.update(state -> state.sawNode(node));
    machine.updateStatus(status -> status.withBootstrapReady(true).withAvailable(node.ready()));
    if (run.spec().membership() != null) {
      nodes
          .localVolumes(granted.cluster(), node.name())
          .ifPresent(
              count ->
                  machine.update(
                      state -> state.withStanding(state.standing().withLocalVolumes(count))));
    }
    return Waits.readiness(node);
  }

  void forget(ResourceKey machine) {
    well.remove(machine);
    nodes.forget(machine);
  }

  private static Optional<Report> askTalos(
      MachineRun machine, ClusterStatus cluster, TalosNodes talos) {
    Run<MachineSpec, MachineStatus, Notes> run = machine.run;
    TalosNodes.Probe probe = talos.probe(machine.state().ips());
    if (!(probe instanceof TalosNodes.Answered answer)) {
      return Optional.of(
          Polling.again(
              run,
              Waits.talosApi(
                  machine.state().ips(),
                  ((TalosNodes.Silent) probe).failure(),
                  run.spec().role())));
    }
    machine.update(state -> state.sawTalos(answer));
    if (run.spec().role() == MachineSpec.Role.WORKER) {
      return Optional.empty();
    }
    if (answer.etcdHealthy()) {
      machine.updateStatus(status -> status.withBootstrapReady(true));
      return Optional.empty();
    }
    return Optional.of(
        cluster.initialized()
            ? Polling.again(run, Waits.etcd(answer.address(), machine.status().bootstrapReady()))
            : Waits.bootstrap(run.spec().clusterRef()));
  }
}
