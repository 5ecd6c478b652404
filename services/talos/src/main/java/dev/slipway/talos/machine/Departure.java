package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.kube.Access;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.ClusterSpec;
import dev.slipway.model.kinds.ClusterStatus;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.talos.etcd.ControlPlane;
import dev.slipway.talos.etcd.EtcdDeparture;
import dev.slipway.talos.node.Drain;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.Owner;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Takes a node out of a cluster that stays: out of Kubernetes' way, and out of etcd. */
@Singleton
class Departure {
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);

  private final WorkloadClusters workloads;
  private final Bundles bundles;

  /**
   * Where a control plane is being looked at or removed. A cluster's Machines share a shard, so
   * this process is the only one.
   */
  private final Set<ClusterId> busy = ConcurrentHashMap.newKeySet();

  Departure(WorkloadClusters workloads, Bundles bundles) {
    this.workloads = workloads;
    this.bundles = bundles;
  }

  /** Empty once the host may be wiped; until then, what holds it. */
  Optional<Report> prepare(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Findings findings,
      Snapshot<ClusterSpec, ClusterStatus> cluster) {
    if (run.spec().role() == MachineSpec.Role.WORKER) {
      return drain(run, account, findings, cluster);
    }
    ClusterId id = new ClusterId(run.key().namespace(), cluster.name());
    if (!busy.add(id)) {
      return Optional.of(awaitTurn(run).recheckAfter(LOOK_AGAIN));
    }
    try {
      return leaveAsControlPlane(run, account, findings, cluster);
    } finally {
      busy.remove(id);
    }
  }

  /** Deletes the Node, once its kubelet is gone and cannot register it again. */
  Optional<Report> removeNode(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Findings findings,
      Snapshot<ClusterSpec, ClusterStatus> cluster) {
    // The host is free by now, so its address alone may mean another Machine's Node.
    return withNode(
        run,
        findings,
        cluster,
        (client, node) -> {
          if (node.name().equals(findings.hostname())) {
            run.checkOwnership();
            account.prune(
                Drain.item(node.name()),
                () -> !client.nodes().withName(node.name()).delete().isEmpty());
          }
          return Optional.empty();
        });
  }

  private Optional<Report> leaveAsControlPlane(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Findings findings,
      Snapshot<ClusterSpec, ClusterStatus> cluster) {
    if (cluster.details().map(ClusterStatus::secretsRef).isEmpty()
        || !(bundles.read(Owner.of(cluster.metadata())) instanceof Bundles.Present present)) {
      return Optional.of(
          Report.waiting(
                  Status.DELETING,
                  "EtcdStateUnknown",
                  "Without the Cluster's secrets, etcd cannot be asked whether it can spare this node",
                  "See: slipway describe cluster " + cluster.name())
              .recheckAfter(Duration.ofSeconds(5)));
    }
    if (present.stored().bootstrap().isEmpty() && !findings.status(false).bootstrapReady()) {
      return Optional.empty();
    }
    TalosNodes nodes = new TalosNodes(present.stored().bundle());
    ControlPlane self = controlPlane(run.key().name(), findings);
    List<ControlPlane> all =
        run.inCluster(Kinds.MACHINE, cluster.name()).stream()
            .filter(machine -> machine.spec().role() == MachineSpec.Role.CONTROLPLANE)
            .map(
                machine ->
                    machine.key().equals(run.key())
                        ? self
                        : controlPlane(machine.name(), new Findings(machine)))
            .toList();
    Function<Function<EtcdDeparture, Optional<Report>>, Optional<Report>> withEtcd =
        step ->
            EtcdDeparture.observe(nodes, all, self, Notes.of(run).etcdMemberId())
                .map(step)
                .orElseGet(() -> Optional.of(EtcdDeparture.unknown()));
    // A node that etcd cannot spare is not drained. Once it has set out to leave, its own API
    // server may be down, and the drain is behind it.
    Optional<Report> held =
        Notes.of(run).etcdMemberId() != null
            ? Optional.empty()
            : withEtcd
                .apply(EtcdDeparture::objection)
                .or(() -> drain(run, account, findings, cluster));
    return held.or(
        () ->
            withEtcd.apply(
                etcd ->
                    etcd.leave(
                        account, memberId -> run.recordIntent(Notes.of(run).removing(memberId)))));
  }

  private Optional<Report> drain(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Findings findings,
      Snapshot<ClusterSpec, ClusterStatus> cluster) {
    return withNode(
        run,
        findings,
        cluster,
        (client, node) -> {
          findings.sawNode(node.name());
          run.checkOwnership();
          Drain.Progress progress = Drain.step(client, node, account);
          if (progress instanceof Drain.Held held) {
            return Optional.of(
                Report.waiting(
                        Status.DELETING,
                        "DisruptionBudget",
                        "Pods "
                            + held.pods()
                            + " may not be evicted from Node "
                            + node.name()
                            + "; PodDisruptionBudgets: "
                            + held.budgets(),
                        "Add replicas or room on other Nodes, or loosen the budget.")
                    .recheckAfter(Duration.ofSeconds(3)));
          }
          return progress instanceof Drain.Stopping stopping
              ? Optional.of(
                  Polling.again(
                      run,
                      Report.waiting(
                          Status.DELETING,
                          "Draining",
                          "Waiting for Pods to stop on Node "
                              + node.name()
                              + ": "
                              + stopping.pods(),
                          "If this lasts, look at their finalizers and grace periods.")))
              : Optional.empty();
        });
  }

  /** Does nothing if there is no Node, and throws if that cannot be known. */
  private Optional<Report> withNode(
      Run<MachineSpec, MachineStatus> run,
      Findings findings,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      BiFunction<KubernetesClient, NodeView, Optional<Report>> step) {
    if (findings.ips().isEmpty() || cluster.details().map(ClusterStatus::kubeconfigRef).isEmpty()) {
      return Optional.empty();
    }
    Access access = workloads.access(run, cluster.name());
    if (!(access instanceof Access.Granted granted)) {
      return Optional.of(((Access.Denied) access).report(Status.DELETING));
    }
    return NodeView.match(
            granted.client().nodes().list().getItems().stream().map(NodeView::of),
            findings.ips(),
            findings.hostname())
        .flatMap(node -> step.apply(granted.client(), node));
  }

  // What held it at its last turn still stands. Two held Machines would otherwise keep waking each
  // other with new statuses.
  private static Report awaitTurn(Run<MachineSpec, MachineStatus> run) {
    Condition last = run.resource().readyCondition();
    return run.resource().status().observedGeneration() == run.metadata().generation()
        ? Report.waiting(
            Status.DELETING, last.reason(), last.message(), requireNonNullElse(last.advice(), ""))
        : Report.waiting(
            Status.DELETING,
            "WaitingForTurn",
            "Control planes leave etcd one at a time",
            "Nothing: its turn comes next.");
  }

  private static ControlPlane controlPlane(String machine, Findings findings) {
    return new ControlPlane(machine, Findings.hostnameOf(findings.hostname()), findings.ips());
  }
}
