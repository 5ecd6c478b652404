package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.preview.Preview;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.decide.ChangeSteps;
import dev.slipway.talos.decide.DisruptionTurns;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.decide.NetworkSteps;
import dev.slipway.talos.decide.PoolOrderSteps;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.secrets.BundleStore;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.KubernetesCalls;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.PollInterval;
import dev.slipway.talos.status.ResyncSchedule;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Takes a Machine from its config, through a host, to a Ready Node, and keeps that up to date. */
@Singleton
public class MachineController implements Controller<MachineSpec, MachineStatus, MachineProgress> {
  private final BundleStore bundles;
  private final MachineProvisioner provisioner;
  private final NodeJoinMonitor joinMonitor;
  private final MachineCleanup cleanup;
  private final ManagementCluster management;
  private final WorkloadClusters workloads;
  private final ManagedSecrets secrets;
  private final MachinePreview previews;
  private final ResyncSchedule resyncs;
  private final InstallerPulls pulls;

  MachineController(
      BundleStore bundles,
      MachineProvisioner provisioner,
      NodeJoinMonitor joinMonitor,
      MachineCleanup cleanup,
      ManagementCluster management,
      WorkloadClusters workloads,
      ManagedSecrets secrets,
      MachinePreview previews,
      ResyncSchedule resyncs,
      InstallerPulls pulls) {
    this.pulls = pulls;
    this.resyncs = resyncs;
    this.previews = previews;
    this.management = management;
    this.workloads = workloads;
    this.secrets = secrets;
    this.bundles = bundles;
    this.provisioner = provisioner;
    this.joinMonitor = joinMonitor;
    this.cleanup = cleanup;
  }

  @Override
  public String service() {
    return "talos";
  }

  @Override
  public Kind<MachineSpec, MachineStatus> kind() {
    return Kinds.MACHINE;
  }

  @Override
  public Class<MachineProgress> progressType() {
    return MachineProgress.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(
        Kinds.HOST, Kinds.HOST_CLAIM, Kinds.CLUSTER, Kinds.EXTERNAL_CLUSTER, Kinds.ADDRESS_POOL);
  }

  @Override
  public Report reconcile(Run<MachineSpec, MachineStatus, MachineProgress> run) {
    return inCluster(
            run,
            (machine, cluster) ->
                PoolNodeLabels.keep(
                    machine,
                    () -> workloads.access(run, run.spec().clusterRef()),
                    bringUp(machine, cluster)))
        .recheckAfter(resyncs.until(run.key(), PollInterval.AT_REST));
  }

  @Override
  public Report cleanUp(Run<MachineSpec, MachineStatus, MachineProgress> run) {
    joinMonitor.forget(run.key());
    return inCluster(run, cleanup::advance);
  }

  @Override
  public List<Preview.Change> preview(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal) {
    return previews.of(proposal);
  }

  @Override
  public void forget(ResourceKey key) {
    joinMonitor.forget(key);
    resyncs.forget(key);
    pulls.forget(key);
  }

  private static Report inCluster(
      Run<MachineSpec, MachineStatus, MachineProgress> run,
      BiFunction<MachineRun, Optional<Snapshot<ClusterSpec, ClusterStatus>>, Report> work) {
    MachineRun machine = new MachineRun(run);
    var cluster = run.find(Kinds.CLUSTER, run.spec().clusterRef());
    if (cluster.isPresent()) {
      long generation = cluster.get().metadata().generation();
      machine.updateStatus(status -> status.withClusterGeneration(generation));
    }
    Report report = KubernetesCalls.inRun(() -> work.apply(machine, cluster));
    // Config Secrets are not watched. When one Machine finds an edit, the change of the Cluster's
    // status must wake the others that read the same Secret.
    if (cluster.isPresent() && !readsSecret(run.spec(), cluster.get().spec())) {
      boolean waits = machine.status().pending() != null;
      String name = run.key().name();
      run.wakeOnlyFor(Kinds.CLUSTER, cluster.get(), next -> relevantPart(name, waits, next));
    }
    return report.withDetails(machine.status().withReady(report.readiness().holds()));
  }

  private static boolean readsSecret(MachineSpec machine, ClusterSpec cluster) {
    TalosConfig ofRole =
        machine.role() == MachineSpec.Role.CONTROLPLANE
            ? cluster.controlPlaneConfig()
            : cluster.workerConfig();
    return TalosConfig.namesSecret(
        requireNonNullElse(machine.talosConfig(), ofRole),
        cluster.strategicPatches(),
        machine.extraPatches());
  }

  /**
   * The part of its Cluster that a Machine reads. The rest changes whenever any Machine does, and
   * would wake them all.
   */
  private static List<?> relevantPart(
      String machine, boolean waits, Snapshot<ClusterSpec, ClusterStatus> cluster) {
    ClusterStatus status = cluster.details().orElse(ClusterStatus.NONE);
    Optional<ClusterStatus.Turn> turn = DisruptionTurns.of(cluster, machine);
    return Arrays.asList(
        cluster.metadata(),
        DisruptionTurns.suspended(cluster),
        status.initialized(),
        status.secretsRef(),
        status.kubeconfigRef(),
        status.configShape(),
        status.kubernetesVersion(),
        status.kubeletVersion(),
        cluster.status().condition(ClusterStatus.API_REACHABLE).map(Condition::holds),
        turn,
        waits && turn.isEmpty() ? status.othersWait() : null);
  }

  private Report bringUp(MachineRun machine, Optional<Snapshot<ClusterSpec, ClusterStatus>> found) {
    Run<MachineSpec, MachineStatus, MachineProgress> run = machine.run;
    String name = run.spec().clusterRef();
    Snapshot<ClusterSpec, ClusterStatus> cluster = found.orElse(null);
    if (cluster == null) {
      return Report.waiting(
          Status.PENDING,
          MachineReason.CLUSTER_NOT_FOUND.because("There is no Cluster named " + name));
    }
    if (cluster.metadata().deleting()) {
      return Report.waiting(
          Status.PENDING,
          MachineReason.CLUSTER_DELETING.because("Cluster " + name + " is being deleted"));
    }
    StoredBundle stored = bundles.of(cluster).orElse(null);
    if (stored == null) {
      return Report.waiting(
          Status.PENDING,
          MachineReason.WAITING_FOR_SECRETS.because(
              "Waiting for the secrets bundle of Cluster " + name, name));
    }
    TalosNodes talos = new TalosNodes(stored.bundle());
    NodePlanner planner = new NodePlanner(management, run.resource(), cluster, stored);
    if (machine.state().progress().firstInstaller() == null) {
      String installer = planner.configs().cluster().installer();
      machine.update(state -> state.withProgress(state.progress().withFirstInstaller(installer)));
    }
    if (run.spec().existing() != null) {
      return MachineTakeover.advance(
              machine, new ExistingNode(run.resource(), stored.bundle(), planner), secrets)
          .orElseGet(() -> maintain(machine, cluster, talos, planner, Optional.empty()));
    }
    Optional<Report> claim =
        MachineTakeover.holdNewMachine(machine, cluster)
            .or(() -> provisioner.advance(machine, planner));
    // A pool needs to know whether its member works, also while the member's claim waits for
    // something.
    boolean checksHealth =
        (run.spec().membership() != null || planner.network() instanceof NetworkSteps.Denied)
            && machine.status().infrastructureReady()
            && machine.claim().filter(own -> !own.metadata().deleting()).isPresent();
    return claim
        .filter(unused -> !checksHealth)
        .or(() -> LiveIsoConfig.sendConfig(machine, talos, management))
        .orElseGet(() -> maintain(machine, cluster, talos, planner, claim));
  }

  /** {@code claim} is what the HostClaim of a member still waits for. */
  private Report maintain(
      MachineRun machine,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      TalosNodes talos,
      NodePlanner planner,
      Optional<Report> claim) {
    Run<MachineSpec, MachineStatus, MachineProgress> run = machine.run;
    SecretOwner owner = SecretOwner.of(run.metadata());
    ObjectRef secret = requireNonNull(machine.status().bootstrapDataSecretRef());
    machine.recorder.expect(machine.state().item());
    secrets
        .adopt(machine.recorder, owner, secret, MachineStatus.CONFIG_KEY)
        .map(NodeConfig::new)
        .ifPresent(planner::recordApplied);
    planner.running().ifPresent(config -> machine.update(state -> state.sawConfig(config)));
    planner
        .assignedNetwork()
        .flatMap(
            network ->
                planner
                    .running()
                    .map(config -> NetworkSteps.withAddresses(machine.status(), network, config)))
        .ifPresent(next -> machine.updateStatus(unused -> next));
    if (run.syncRequested()) {
      machine.update(state -> state.withProgress(state.progress().withFailure(null)));
    }
    Report health = joinMonitor.follow(machine, cluster.details().orElseThrow(), talos);
    Optional<Report> awaited = planner.awaitingNetwork();
    if (awaited.isPresent()) {
      return claim.orElse(awaited.get());
    }
    boolean changing = machine.state().operation() != null;
    boolean controlPlane = machine.isControlPlane();
    ClusterAccess access = workloads.access(run, cluster.name());
    Consumer<NodeConfig> recordApplied =
        config -> {
          secrets.ensure(
              machine.recorder, owner, secret, MachineStatus.CONFIG_KEY, previous -> config.yaml());
          planner.recordApplied(config);
        };
    Optional<Report> waiting =
        new LiveNodeEnvironment(
                machine,
                cluster,
                health,
                UUID.randomUUID().toString(),
                state -> planner.plan(state, run),
                new NodeInspector(
                    machine, talos, access, controlPlane && machine.status().bootstrapReady()),
                new NodeActionExecutor(machine, talos, access, pulls, recordApplied))
            .follow(
                run.spec().membership() != null ? PoolOrderSteps::decide : ChangeSteps::decide,
                machine.state());
    Optional<NodeConfig> running = planner.running();
    if (controlPlane && machine.state().operation() == null && running.isPresent()) {
      String version =
          running.get().versionAt(NodeConfig.API_SERVER).map(ReleaseVersion::toString).orElse(null);
      machine.updateStatus(status -> status.withControlPlaneVersion(version));
    }
    return waiting
        .or(() -> claim.map(report -> PollInterval.again(run, report)))
        .map(report -> changing ? report : NodeFailureReports.over(report, health))
        // The health that was seen before the change ended is out of date.
        .orElseGet(() -> changing ? health.recheckAfter(Duration.ZERO) : health);
  }
}
