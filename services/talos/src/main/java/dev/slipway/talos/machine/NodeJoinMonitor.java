package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.decide.PlannedOutage;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.NodeWatches;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.PollInterval;
import dev.slipway.talos.status.TalosStatus;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Follows a provisioned host until its Node is Ready. It changes nothing. */
@Singleton
class NodeJoinMonitor {
  private final WorkloadClusters workloads;
  private final NodeWatches nodes;

  /**
   * Machines whose Talos API was healthy at the last probe. They are probed again only on their
   * timer.
   */
  private final Set<ResourceKey> healthy = ConcurrentHashMap.newKeySet();

  NodeJoinMonitor(WorkloadClusters workloads, NodeWatches nodes) {
    this.workloads = workloads;
    this.nodes = nodes;
  }

  Report follow(MachineRun machine, ClusterStatus cluster, TalosNodes talos) {
    Run<MachineSpec, MachineStatus, MachineProgress> run = machine.run;
    boolean wasAvailable = machine.status().available();
    machine.updateStatus(status -> status.withAvailable(false));
    PlannedOutage outage = machine.state().outage();
    boolean asksTalos =
        run.triggers().contains(Trigger.TIMER)
            || run.syncRequested()
            || machine.status().talosVersion() == null
            || machine.state().operation() != null
            || outage != null
            || (machine.isControlPlane()
                && nodes.apiIsSilent(new ClusterId(run.key().namespace(), run.spec().clusterRef())))
            || !healthy.contains(run.key());
    if (asksTalos) {
      healthy.remove(run.key());
      Optional<Report> waiting = askTalos(machine, cluster, talos);
      if (waiting.isPresent()) {
        return waiting.get();
      }
      healthy.add(run.key());
    }
    ClusterAccess access = workloads.access(run, run.spec().clusterRef());
    if (!(access instanceof ClusterAccess.Granted granted)) {
      return ((ClusterAccess.Denied) access).report(TalosStatus.JOINING);
    }
    Optional<List<NodeView>> listed =
        nodes.at(granted, run.key(), machine.state().identity(), run.waker());
    if (listed.isEmpty()) {
      // The Nodes are not listed yet, as after a restart. That must not take a member out of its
      // target pools.
      machine.updateStatus(
          status -> status.withAvailable(wasAvailable && status.membership() != null));
      return NodeJoinReports.nodeList(run.spec().clusterRef());
    }
    List<NodeView> candidates =
        listed.get().stream()
            .filter(each -> outage == null || !outage.hasEnded(each.system().bootId()))
            .toList();
    Optional<NodeView> best = machine.state().identity().among(candidates);
    if (best.isPresent() && !best.get().name().equals(machine.state().hostname())) {
      machine.loadOthersAddresses();
    }
    NodeView node = machine.state().identity().among(candidates).orElse(null);
    boolean failed = machine.state().shouldWork() && (node == null || !node.ready());
    if (failed && !asksTalos) {
      // Only Talos can tell a host that is down from a kubelet that is.
      healthy.remove(run.key());
      return follow(machine, cluster, talos);
    }
    String address = requireNonNullElse(machine.status().talosAddress(), "ADDRESS");
    if (node == null) {
      return machine
          .state()
          .addressConflict()
          .map(obstacle -> Report.waiting(TalosStatus.BLOCKED, obstacle))
          .orElseGet(
              () ->
                  failed
                      ? NodeFailureReports.nodeGone(machine.state().hostname(), address)
                      : NodeJoinReports.node(machine.state().ips()));
    }
    machine.update(state -> state.sawNode(node));
    machine.updateStatus(status -> status.withBootstrapReady(true).withAvailable(node.ready()));
    if (run.spec().membership() != null) {
      nodes
          .localVolumes(granted.cluster(), node.name())
          .map(machine.state().standing()::withLocalVolumes)
          .map(machine.state()::withStanding)
          .ifPresent(machine::keep);
    }
    if (node.ready()) {
      machine.update(state -> state.withProgress(state.progress().withWorked(true)));
    }
    return failed ? NodeFailureReports.notReady(node, address) : NodeJoinReports.readiness(node);
  }

  void forget(ResourceKey machine) {
    healthy.remove(machine);
    nodes.forget(machine);
  }

  private static Optional<Report> askTalos(
      MachineRun machine, ClusterStatus cluster, TalosNodes talos) {
    Run<MachineSpec, MachineStatus, MachineProgress> run = machine.run;
    TalosNodes.Probe probe = talos.probe(machine.state().ips());
    if (!(probe instanceof TalosNodes.Answered answer)) {
      TalosFailure failure = ((TalosNodes.Silent) probe).failure();
      if (machine.state().shouldWork()) {
        boolean off =
            machine
                .claim()
                .flatMap(Snapshot::details)
                .filter(HostClaimStatus::poweredOff)
                .isPresent();
        return Optional.of(
            PollInterval.again(run, NodeFailureReports.down(machine.state().ips(), failure, off)));
      }
      return Optional.of(
          PollInterval.again(
              run,
              run.spec().existing() != null
                  ? NodeJoinReports.existingNode(machine.state().ips(), failure)
                  : NodeJoinReports.talosApi(machine.state().ips(), failure, run.spec().role())));
    }
    machine.update(state -> state.sawTalos(answer));
    if (run.spec().role() == MachineSpec.Role.WORKER) {
      return Optional.empty();
    }
    if (answer.etcdHealthy()) {
      machine.updateStatus(status -> status.withBootstrapReady(true));
      return Optional.empty();
    }
    if (machine.state().shouldWork()) {
      return Optional.of(PollInterval.again(run, NodeFailureReports.etcd(answer.address())));
    }
    return Optional.of(
        cluster.initialized() || run.spec().existing() != null
            ? PollInterval.again(
                run, NodeJoinReports.etcd(answer.address(), machine.status().bootstrapReady()))
            : NodeJoinReports.bootstrap(run.spec().clusterRef()));
  }
}
