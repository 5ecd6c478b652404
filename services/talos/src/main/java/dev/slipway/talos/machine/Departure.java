package dev.slipway.talos.machine;

import dev.slipway.common.kube.Access;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.ClusterSpec;
import dev.slipway.model.kinds.ClusterStatus;
import dev.slipway.model.kinds.HostClaimStatus;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.MachineStatus.Step;
import dev.slipway.model.kinds.Membership;
import dev.slipway.model.kinds.SecretKeyRef;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.etcd.ControlPlane;
import dev.slipway.talos.etcd.EtcdDeparture;
import dev.slipway.talos.node.Addresses;
import dev.slipway.talos.node.Drain;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.Owner;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a node out of its cluster: out of Kubernetes' way, out of etcd, and off its disk. */
@Singleton
class Departure {
  private final WorkloadClusters workloads;
  private final Bundles bundles;
  private final ManagementCluster management;

  Departure(WorkloadClusters workloads, Bundles bundles, ManagementCluster management) {
    this.management = management;
    this.workloads = workloads;
    this.bundles = bundles;
  }

  /** Empty once the host may be freed; until then, what holds it. */
  Optional<Report> prepare(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Findings findings,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      Optional<HostClaimStatus> claim) {
    // A claim that has lost its host is not provisioned. One that is merely not Ready still is.
    boolean ownsHost = claim.filter(HostClaimStatus::provisioned).isPresent();
    boolean controlPlane = run.spec().role() == MachineSpec.Role.CONTROLPLANE;
    boolean clusterStays = !cluster.metadata().deleting();
    Turns turns = new Turns(run, findings, cluster);
    if (cluster.details().map(ClusterStatus::secretsRef).isEmpty()
        || !(bundles.read(Owner.of(cluster.metadata())) instanceof Bundles.Present present)) {
      Supplier<Optional<Report>> noWipe =
          () -> Wipe.skip(run, account, "the Cluster's secrets cannot be read");
      if (!clusterStays) {
        return noWipe.get();
      }
      return controlPlane
          ? Optional.of(
              Report.waiting(
                      Status.DELETING,
                      "EtcdStateUnknown",
                      "Without the Cluster's secrets, etcd cannot be asked whether it can spare this node",
                      "See: slipway describe cluster " + cluster.name())
                  .recheckAfter(Duration.ofSeconds(5)))
          : roleMismatch(run, claim, null)
              .or(() -> vacate(run, account, findings, cluster, ownsHost, true))
              .or(noWipe);
    }
    TalosNodes nodes = new TalosNodes(present.stored().bundle());
    TalosNodes.Probe probe = nodes.probe(findings.ips());
    boolean alive = probe instanceof TalosNodes.Answered;
    if (ownsHost && probe instanceof TalosNodes.Answered answer) {
      findings.sawTalos(answer);
    }
    Supplier<Optional<Report>> wipe =
        () ->
            Wipe.obstacle(ownsHost, findings, probe)
                .or(() -> riskToKeptDisk(run, claim))
                .map(why -> Wipe.skip(run, account, why))
                .orElseGet(() -> Wipe.advance(run, account, nodes, (TalosNodes.Answered) probe));
    if (Wipe.asked(run)) {
      return wipe.get();
    }
    boolean inEtcd =
        controlPlane
            && (present.stored().bootstrap().isPresent()
                || findings.status(false).bootstrapReady());
    Function<Function<EtcdDeparture, Optional<Report>>, Optional<Report>> withEtcd =
        step ->
            inEtcd
                ? EtcdDeparture.observe(
                        nodes,
                        controlPlanes(run, findings),
                        findings.asControlPlane(),
                        Notes.of(run).etcdMemberId())
                    .map(step)
                    .orElseGet(() -> Optional.of(EtcdDeparture.unknown()))
                : Optional.empty();
    Supplier<Optional<Report>> leave =
        () ->
            withEtcd.apply(
                etcd ->
                    etcd.leave(
                        account, memberId -> run.recordIntent(Notes.of(run).removing(memberId))));
    if (!clusterStays) {
      // Nothing holds a Cluster's end, but etcd shrinks member by member for as long as it can.
      Optional<Report> waiting = inEtcd && alive ? awaitTurn(turns, true) : Optional.empty();
      if (waiting.isEmpty() && alive) {
        var unused = leave.get();
      }
      return waiting.or(wipe);
    }
    // A node that etcd cannot spare is not drained, and does not stand in the way of one that it
    // can.
    Optional<Report> objection =
        roleMismatch(run, claim, probe).or(() -> withEtcd.apply(EtcdDeparture::objection));
    if (objection.isPresent()) {
      turns.standBack(Step.REMOVAL, alive);
      return objection;
    }
    // Once it has set out to leave, its own API server may be down, and the drain is behind it.
    boolean drained = Notes.of(run).etcdMemberId() != null;
    return (drained
            ? awaitTurn(turns, alive)
            : vacate(run, account, findings, cluster, ownsHost, alive))
        .or(leave)
        .or(wipe);
  }

  /** Deletes the Node, once its kubelet is gone and cannot register it again. */
  Optional<Report> removeNode(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Findings findings,
      Snapshot<ClusterSpec, ClusterStatus> cluster) {
    // The host is free by now, so its address alone may mean another Machine's Node.
    return withNodes(
        run,
        findings,
        cluster,
        (client, nodes) -> {
          String name = findings.hostname();
          if (ownAmong(findings, nodes).filter(node -> node.name().equals(name)).isPresent()) {
            run.checkOwnership();
            account.prune(
                Drain.item(name), () -> !client.nodes().withName(name).delete().isEmpty());
          }
          return Optional.empty();
        });
  }

  private static Optional<String> riskToKeptDisk(
      Run<MachineSpec, MachineStatus> run, Optional<HostClaimStatus> claim) {
    Membership membership = run.spec().membership();
    return claim
        .filter(unused -> membership != null && !membership.care().eraseDisks())
        .map(HostClaimStatus::diskRisk)
        .map(risk -> "its host " + risk);
  }

  private Optional<Report> roleMismatch(
      Run<MachineSpec, MachineStatus> run,
      Optional<HostClaimStatus> claim,
      TalosNodes.@Nullable Probe probe) {
    Optional<NodeConfig> config =
        claim
            .filter(HostClaimStatus::provisioned)
            .map(HostClaimStatus::imaging)
            .flatMap(
                written ->
                    management.secretValue(
                        run.key().namespace(),
                        new SecretKeyRef(written.userDataSecret(), MachineStatus.CONFIG_KEY)))
            .map(NodeConfig::new);
    return Roles.mismatch(run.spec().role(), config, probe)
        .map(hold -> hold.report(Status.DELETING).recheckAfter(Duration.ofSeconds(5)));
  }

  private static Optional<Report> awaitTurn(Turns turns, boolean alive) {
    return turns.ask(Step.REMOVAL, alive)
        ? Optional.empty()
        : Optional.of(turns.waiting("leave the cluster").report(Status.DELETING));
  }

  /**
   * Empty once the Machine has its turn, its wipe loses nothing unasked, and its Node is drained.
   */
  private Optional<Report> vacate(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Findings findings,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      boolean ownsHost,
      boolean alive) {
    Turns turns = new Turns(run, findings, cluster);
    Optional<Report> waiting = awaitTurn(turns, alive);
    // Many may wait for a turn, so only one that has it or is held reads the cluster.
    if (waiting.isPresent() && run.resource().status().held() == null) {
      return waiting;
    }
    return withNodes(
            run,
            findings,
            cluster,
            (client, nodes) -> {
              Optional<Report> held =
                  ownsHost
                      ? WipeCheck.objection(
                          run, WipeCheck.observe(client, nodes, findings.identity(), () -> alive))
                      : Optional.empty();
              if (held.isPresent()) {
                turns.standBack(Step.REMOVAL, alive);
                return held;
              }
              Optional<NodeView> node = ownAmong(findings, nodes);
              if (waiting.isPresent() || node.isEmpty()) {
                return waiting;
              }
              findings.sawNode(node.get());
              run.checkOwnership();
              // A dead member's Pods serve nobody, and a budget that counts on them would hold it
              // for good.
              boolean dead = run.spec().membership() != null && !alive && !node.get().ready();
              return NodeMarks.drain(run, account, findings, client, node.get())
                  .filter(unused -> !dead);
            })
        .or(() -> waiting);
  }

  /** Does nothing if the Machine cannot have a Node, and throws if the Nodes cannot be listed. */
  private Optional<Report> withNodes(
      Run<MachineSpec, MachineStatus> run,
      Findings findings,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      BiFunction<KubernetesClient, List<Node>, Optional<Report>> step) {
    if (Addresses.of(findings.status(false)).isEmpty()
        || cluster.details().map(ClusterStatus::kubeconfigRef).isEmpty()) {
      return Optional.empty();
    }
    Access access = workloads.access(run, cluster.name());
    if (!(access instanceof Access.Granted granted)) {
      return Optional.of(((Access.Denied) access).report(Status.DELETING));
    }
    return step.apply(granted.client(), granted.client().nodes().list().getItems());
  }

  private static Optional<NodeView> ownAmong(Findings findings, List<Node> nodes) {
    return findings.nodeAmong(nodes.stream().map(NodeView::of).toList());
  }

  private static List<ControlPlane> controlPlanes(
      Run<MachineSpec, MachineStatus> run, Findings findings) {
    return ControlPlane.allOf(run, run.spec().clusterRef()).stream()
        .map(each -> each.machine().equals(run.key().name()) ? findings.asControlPlane() : each)
        .toList();
  }
}
