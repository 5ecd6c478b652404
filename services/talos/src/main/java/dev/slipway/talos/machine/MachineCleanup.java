package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Digests;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.decide.NodePlan;
import dev.slipway.talos.decide.RemovalSteps;
import dev.slipway.talos.node.NodeDrain;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.secrets.BundleStore;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.MachineReason;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A Machine's clean-up: leave the cluster, free the host, then remove the Node and the Secrets. */
@Singleton
class MachineCleanup {
  /** How long a claim that was asked for just before the deletion may take to show. */
  private static final Duration CLAIM_IN_FLIGHT = Duration.ofSeconds(5);

  private final ManagedSecrets secrets;
  private final BundleStore bundles;
  private final WorkloadClusters workloads;
  private final ManagementCluster management;
  private final InstallerPulls pulls;

  MachineCleanup(
      ManagedSecrets secrets,
      BundleStore bundles,
      WorkloadClusters workloads,
      ManagementCluster management,
      InstallerPulls pulls) {
    this.secrets = secrets;
    this.bundles = bundles;
    this.workloads = workloads;
    this.management = management;
    this.pulls = pulls;
  }

  Report advance(MachineRun machine, Optional<Snapshot<ClusterSpec, ClusterStatus>> cluster) {
    Run<MachineSpec, MachineStatus, MachineProgress> run = machine.run;
    Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim = machine.claim();
    MachineProgress progress = machine.state().progress();
    if (claim.isPresent()) {
      machine.update(
          state ->
              state.withProgress(
                  progress.withClaimAsked(true).withClaimSeen(Digests.of(claim.get().spec()))));
      return release(machine, cluster, claim.get());
    }
    if (run.spec().existing() != null && machine.status().infrastructureReady()) {
      Optional<Report> held =
          leaveCluster(machine, cluster, machine.status().bootstrapDataSecretRef());
      if (held.isPresent()) {
        return held.get();
      }
    }
    if (progress.claimAsked()
        && progress.claimSeen() == null
        && Instant.now()
            .isBefore(requireNonNull(run.metadata().deletionTimestamp()).plus(CLAIM_IN_FLIGHT))) {
      return Report.waiting(
              Status.DELETING,
              MachineReason.WAITING_FOR_CLAIM
                  .because("Waiting for a HostClaim that was just asked for")
                  .withAdvice("Nothing: this takes a few seconds."))
          .recheckAfter(CLAIM_IN_FLIGHT);
    }
    if (cluster.isPresent()
        && !cluster.get().metadata().deleting()
        && RemovalSteps.mayHaveNode(machine.state(), cluster.get())) {
      ClusterAccess access = workloads.access(run, run.spec().clusterRef());
      if (!(access instanceof ClusterAccess.Granted granted)) {
        return ((ClusterAccess.Denied) access).report(Status.DELETING);
      }
      removeNode(machine, granted.client());
    }
    if (progress.claimSeen() != null) {
      machine.recorder.pruned(machine.state().claimItem(), true);
    }
    secrets.prune(machine.recorder, SecretOwner.of(run.metadata()), Set.of());
    return Report.deleted();
  }

  /** Its kubelet is gone by now, and cannot register the Node again. */
  private static void removeNode(MachineRun machine, KubernetesClient client) {
    // The host is free, so its address alone may mean another Machine's Node.
    machine.loadOthersAddresses();
    String name = machine.state().hostname();
    if (Optional.ofNullable(client.nodes().withName(name).get())
        .map(NodeView::of)
        .filter(machine.state().identity()::matches)
        .isPresent()) {
      machine.run.checkOwnership();
      NodeDrain.delete(client, name, machine.recorder);
    }
  }

  private Report release(
      MachineRun machine,
      Optional<Snapshot<ClusterSpec, ClusterStatus>> cluster,
      Snapshot<HostClaimSpec, HostClaimStatus> claim) {
    claim.details().ifPresent(held -> machine.update(state -> state.sawClaim(held)));
    if (!claim.metadata().deleting()) {
      Optional<Report> held =
          sendHostPolicy(machine.run, claim).or(() -> beforeRelease(machine, cluster, claim));
      if (held.isPresent()) {
        return held.get();
      }
      machine.run.requestDeletion(Kinds.HOST_CLAIM, claim.name());
    }
    boolean taken = claim.metadata().deleting() && claim.observed();
    return Report.waiting(
        Status.DELETING,
        MachineReason.RELEASING_HOST.because(
            taken
                ? claim.readyCondition().message()
                : "Waiting for the inventory service to free the host",
            claim.name()));
  }

  /** A member may be deleted before its claim has the pool's policy of which disks to keep. */
  private static Optional<Report> sendHostPolicy(
      Run<MachineSpec, MachineStatus, MachineProgress> run,
      Snapshot<HostClaimSpec, HostClaimStatus> claim) {
    PoolMembership membership = run.spec().membership();
    if (membership == null || membership.care().equals(claim.spec().care())) {
      return Optional.empty();
    }
    HostClaimSpec.Requests last = claim.spec().requests();
    HostClaimSpec told =
        claim
            .spec()
            .with(
                new HostClaimSpec.Requests(last.reimages(), last.powerCycles(), membership.care()));
    run.request(ChildResource.owned(Kinds.HOST_CLAIM, claim.name(), Map.of(), told));
    return Optional.of(
        Report.waiting(
            Status.DELETING,
            MachineReason.WAITING_FOR_CLAIM
                .because("Waiting for the HostClaim to be told what becomes of the host")
                .withAdvice("If this lasts, check that the gateway runs.")));
  }

  private Optional<Report> beforeRelease(
      MachineRun machine,
      Optional<Snapshot<ClusterSpec, ClusterStatus>> cluster,
      Snapshot<HostClaimSpec, HostClaimStatus> claim) {
    boolean clusterGoes = cluster.filter(present -> present.metadata().deleting()).isPresent();
    if (claim.status().observedGeneration() == 0 && !clusterGoes) {
      return Optional.of(
          Report.waiting(
              Status.DELETING,
              MachineReason.WAITING_FOR_CLAIM.because(
                  "Waiting for the inventory service to say whether the Machine has a host")));
    }
    if (machine.status().hostRef() == null) {
      return Optional.empty();
    }
    return leaveCluster(
        machine,
        cluster,
        claim
            .details()
            .filter(HostClaimStatus::provisioned)
            .map(HostClaimStatus::imaging)
            .map(written -> new ObjectRef(written.userDataSecret(), machine.run.key().namespace()))
            .orElse(null));
  }

  /** {@code configSecret} holds the config that the node last took. */
  private Optional<Report> leaveCluster(
      MachineRun machine,
      Optional<Snapshot<ClusterSpec, ClusterStatus>> found,
      @Nullable ObjectRef configSecret) {
    Snapshot<ClusterSpec, ClusterStatus> cluster = found.orElse(null);
    if (cluster == null) {
      return Optional.of(
          Report.waiting(
              Status.DELETING,
              MachineReason.CLUSTER_NOT_FOUND
                  .because(
                      "There is no Cluster named "
                          + machine.run.spec().clusterRef()
                          + ", so it is unknown whether the node can be spared")
                  .withAdvice("Apply the Cluster again, or delete this Machine with --orphan.")));
    }

    Run<MachineSpec, MachineStatus, MachineProgress> run = machine.run;
    Optional<StoredBundle> stored = bundles.of(cluster);
    TalosNodes talos = stored.map(StoredBundle::bundle).map(TalosNodes::new).orElse(null);
    Optional<NodeConfig> config =
        Optional.ofNullable(configSecret)
            .flatMap(secret -> ManagedSecrets.machineConfig(management, secret))
            .map(NodeConfig::new);
    config.ifPresent(running -> machine.update(state -> state.sawConfig(running)));
    boolean mayBeInEtcd =
        machine.isControlPlane()
            && machine.state().progress().resetAt() == null
            && (machine.status().bootstrapReady()
                || stored.flatMap(StoredBundle::bootstrap).isPresent());
    ClusterAccess access = workloads.access(run, cluster.name());
    return new LiveNodeEnvironment(
            machine,
            cluster,
            Report.deleted(),
            UUID.randomUUID().toString(),
            state -> NodePlan.NONE.withRunning(config.orElse(null)),
            new NodeInspector(machine, talos, access, mayBeInEtcd),
            new NodeActionExecutor(machine, talos, access, pulls, taken -> {}))
        .follow(RemovalSteps::decide, machine.state());
  }
}
