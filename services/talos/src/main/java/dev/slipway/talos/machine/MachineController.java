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
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.preview.Preview;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.change.Version;
import dev.slipway.talos.decide.MemberOrders;
import dev.slipway.talos.decide.NodeChanges;
import dev.slipway.talos.decide.Notes;
import dev.slipway.talos.decide.Turns;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.Rounds;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.MachineReason;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Takes a Machine from its config, through a host, to a Ready Node, and keeps that up to date. */
@Singleton
public class MachineController implements Controller<MachineSpec, MachineStatus, Notes> {
  private final Bundles bundles;
  private final Imaging imaging;
  private final Joining joining;
  private final Retirement retirement;
  private final ManagementCluster management;
  private final WorkloadClusters workloads;
  private final OwnSecrets secrets;
  private final MachinePreview previews;
  private final Rounds rounds;
  private final InstallerPulls pulls;

  MachineController(
      Bundles bundles,
      Imaging imaging,
      Joining joining,
      Retirement retirement,
      ManagementCluster management,
      WorkloadClusters workloads,
      OwnSecrets secrets,
      MachinePreview previews,
      Rounds rounds,
      InstallerPulls pulls) {
    this.pulls = pulls;
    this.rounds = rounds;
    this.previews = previews;
    this.management = management;
    this.workloads = workloads;
    this.secrets = secrets;
    this.bundles = bundles;
    this.imaging = imaging;
    this.joining = joining;
    this.retirement = retirement;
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
  public Class<Notes> progressType() {
    return Notes.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.HOST, Kinds.HOST_CLAIM, Kinds.CLUSTER, Kinds.EXTERNAL_CLUSTER);
  }

  @Override
  public Report reconcile(Run<MachineSpec, MachineStatus, Notes> run) {
    return inCluster(
            run,
            (machine, cluster) ->
                NodeMarks.keep(
                    machine,
                    () -> workloads.access(run, run.spec().clusterRef()),
                    bringUp(machine, cluster)))
        .recheckAfter(rounds.until(run.key(), Polling.AT_REST));
  }

  @Override
  public Report cleanUp(Run<MachineSpec, MachineStatus, Notes> run) {
    joining.forget(run.key());
    return inCluster(run, retirement::advance);
  }

  @Override
  public List<Preview.Change> preview(Proposal<MachineSpec, MachineStatus, Notes> proposal) {
    return previews.of(proposal);
  }

  @Override
  public void forget(ResourceKey key) {
    joining.forget(key);
    rounds.forget(key);
    pulls.forget(key);
  }

  private static Report inCluster(
      Run<MachineSpec, MachineStatus, Notes> run,
      BiFunction<MachineRun, Optional<Snapshot<ClusterSpec, ClusterStatus>>, Report> work) {
    return MachineRun.of(
        run,
        machine -> {
          Optional<Snapshot<ClusterSpec, ClusterStatus>> cluster =
              run.find(Kinds.CLUSTER, run.spec().clusterRef());
          cluster.ifPresent(
              found ->
                  machine.updateStatus(
                      status -> status.withClusterGeneration(found.metadata().generation())));
          Report report = work.apply(machine, cluster);
          boolean waits = machine.status().pending() != null;
          String name = run.key().name();
          // Nothing watches a config Secret, so all who share one must look when the first finds it
          // edited.
          cluster
              .filter(found -> !readsSecret(run.spec(), found.spec()))
              .ifPresent(
                  found ->
                      run.wakeOnlyFor(Kinds.CLUSTER, found, next -> concerning(name, waits, next)));
          return report;
        });
  }

  private static boolean readsSecret(MachineSpec machine, ClusterSpec cluster) {
    TalosConfig ofRole =
        machine.role() == MachineSpec.Role.CONTROLPLANE
            ? cluster.controlPlaneConfig()
            : cluster.workerConfig();
    return requireNonNullElse(machine.talosConfig(), ofRole).dataFrom() != null;
  }

  /**
   * What a Machine reads of its Cluster. The rest changes with each other Machine, and would wake
   * them all.
   */
  private static List<?> concerning(
      String machine, boolean waits, Snapshot<ClusterSpec, ClusterStatus> cluster) {
    ClusterStatus status = cluster.details().orElse(ClusterStatus.NONE);
    Optional<ClusterStatus.Turn> turn = Turns.of(cluster, machine);
    return Arrays.asList(
        cluster.metadata(),
        Turns.suspended(cluster),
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
    Run<MachineSpec, MachineStatus, Notes> run = machine.run;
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
    Plans plans = new Plans(management, run.resource(), cluster, stored);
    Optional<Report> claim = imaging.advance(machine, plans);
    // A pool goes by whether its member works, whatever the claim of a written host waits for.
    boolean looksOn =
        run.spec().membership() != null
            && machine.status().infrastructureReady()
            && machine.claim().filter(own -> !own.metadata().deleting()).isPresent();
    return claim
        .filter(unused -> !looksOn)
        .or(() -> LiveIso.sendConfig(machine, talos, management))
        .orElseGet(() -> maintain(machine, cluster, talos, plans, claim));
  }

  /** {@code claim} is what the HostClaim of a member still waits for. */
  private Report maintain(
      MachineRun machine,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      TalosNodes talos,
      Plans plans,
      Optional<Report> claim) {
    Run<MachineSpec, MachineStatus, Notes> run = machine.run;
    Owner owner = Owner.of(run.metadata());
    ObjectRef secret = requireNonNull(machine.status().bootstrapDataSecretRef());
    machine.recorder.expect(machine.state().item());
    secrets
        .adopt(machine.recorder, owner, secret, MachineStatus.CONFIG_KEY)
        .map(NodeConfig::new)
        .ifPresent(plans::took);
    plans.running().ifPresent(config -> machine.update(state -> state.sawConfig(config)));
    if (run.syncRequested()) {
      machine.update(state -> state.withNotes(state.notes().withFailure(null)));
    }
    Report health = joining.follow(machine, cluster.details().orElseThrow(), talos);
    boolean changing = machine.state().operation() != null;
    boolean controlPlane = run.spec().role() == MachineSpec.Role.CONTROLPLANE;
    ClusterAccess access = workloads.access(run, cluster.name());
    Consumer<NodeConfig> took =
        config -> {
          secrets.ensure(
              machine.recorder, owner, secret, MachineStatus.CONFIG_KEY, previous -> config.yaml());
          plans.took(config);
        };
    Optional<Report> waiting =
        new RunningNode(
                machine,
                cluster,
                health,
                state -> plans.plan(state, run),
                new Inspector(
                    machine, talos, access, controlPlane && machine.status().bootstrapReady()),
                new NodeActions(machine, talos, access, pulls, took))
            .follow(
                run.spec().membership() != null ? MemberOrders::decide : NodeChanges::decide,
                machine.state());
    if (controlPlane && machine.state().operation() == null) {
      plans
          .running()
          .ifPresent(
              config ->
                  machine.updateStatus(
                      status ->
                          status.withControlPlaneVersion(
                              config
                                  .versionAt(NodeConfig.API_SERVER)
                                  .map(Version::toString)
                                  .orElse(null))));
    }
    return waiting
        .or(() -> claim.map(report -> Polling.again(run, report)))
        // The health that was seen before the change ended is out of date.
        .orElseGet(() -> changing ? health.recheckAfter(Duration.ZERO) : health);
  }
}
