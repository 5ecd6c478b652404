package dev.slipway.talos.machine;

import dev.slipway.common.kube.Access;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.queue.Trigger;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.ClusterStatus;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.NodeWatches;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.TalosNodes;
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

  Report follow(
      Run<MachineSpec, MachineStatus> run,
      Findings findings,
      ClusterStatus cluster,
      SecretsBundle bundle) {
    Outage outage = MemberNotes.of(run).outage();
    if (run.triggers().contains(Trigger.TIMER)
        || run.syncRequested()
        || findings.status(false).talosVersion() == null
        || Notes.of(run).operation() != null
        || outage != null
        || !well.contains(run.key())) {
      well.remove(run.key());
      Optional<Report> waiting = askTalos(run, findings, cluster, bundle);
      if (waiting.isPresent()) {
        return waiting.get();
      }
      well.add(run.key());
    }
    Access access = workloads.access(run, run.spec().clusterRef());
    if (!(access instanceof Access.Granted granted)) {
      return ((Access.Denied) access).report("Joining");
    }
    Optional<List<NodeView>> candidates =
        nodes
            .at(granted, run.key(), findings.identity(), run.waker())
            .map(
                found ->
                    found.stream()
                        .filter(each -> outage == null || !outage.hasEnded(each.system().bootId()))
                        .toList());
    if (candidates.isEmpty()) {
      findings.sawNoNodeList();
      return Waits.nodeList(run.spec().clusterRef());
    }
    Optional<NodeView> node = findings.nodeAmong(candidates.get());
    if (node.filter(found -> !found.name().equals(findings.hostname())).isPresent()) {
      findings.sawMachines(run.inCluster(Kinds.MACHINE, run.spec().clusterRef()));
      node = findings.nodeAmong(candidates.get());
    }
    if (node.isEmpty()) {
      return findings
          .addressConflict()
          .map(hold -> hold.report("Blocked"))
          .orElseGet(() -> Waits.node(findings.ips()));
    }
    findings.sawNode(node.get());
    if (run.spec().membership() != null) {
      nodes.localVolumes(granted.cluster(), node.get().name()).ifPresent(findings::sawLocalVolumes);
    }
    findings.sawJoined();
    return Waits.readiness(node.get());
  }

  void forget(ResourceKey machine) {
    well.remove(machine);
    nodes.forget(machine);
  }

  private static Optional<Report> askTalos(
      Run<MachineSpec, MachineStatus> run,
      Findings findings,
      ClusterStatus cluster,
      SecretsBundle bundle) {
    TalosNodes.Probe probe = new TalosNodes(bundle).probe(findings.ips());
    if (!(probe instanceof TalosNodes.Answered answer)) {
      return Optional.of(
          Polling.again(
              run,
              Waits.talosApi(
                  findings.ips(), ((TalosNodes.Silent) probe).failure(), run.spec().role())));
    }
    findings.sawTalos(answer);
    run.noteProgress(Notes.of(run).sawPlatform(answer.platform()));
    if (run.spec().role() == MachineSpec.Role.WORKER) {
      return Optional.empty();
    }
    if (answer.etcdHealthy()) {
      findings.sawJoined();
      return Optional.empty();
    }
    return Optional.of(
        cluster.initialized()
            ? Polling.again(
                run, Waits.etcd(answer.address(), findings.status(false).bootstrapReady()))
            : Waits.bootstrap(run.spec().clusterRef()));
  }
}
