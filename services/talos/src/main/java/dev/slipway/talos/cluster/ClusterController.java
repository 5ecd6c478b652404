package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.model.Action;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Kind;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.preview.Preview;
import dev.slipway.talos.backup.EtcdBackups;
import dev.slipway.talos.change.FixedSettings;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.credentials.ClientFiles;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.secrets.BootstrapRecord;
import dev.slipway.talos.secrets.BundleStore;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.ClusterReason;
import dev.slipway.talos.status.KubernetesCalls;
import dev.slipway.talos.status.PollInterval;
import dev.slipway.talos.status.ResyncSchedule;
import dev.slipway.talos.status.TalosStatus;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Takes a Cluster from its secrets, through the bootstrap, to a Kubernetes API that answers. */
@Singleton
public class ClusterController implements Controller<ClusterSpec, ClusterStatus, ClusterProgress> {
  private final BundleProvider bundles;
  private final EtcdBackups backups;
  private final ManagedSecrets secrets;
  private final WorkloadClusters workloads;
  private final ManagementCluster management;
  private final StrayEtcdMembers strays;
  private final ClusterPreview previews;
  private final ResyncSchedule resyncs;
  private final ServiceAccountKeys keys;
  private final ResourceCache cache;

  ClusterController(
      EtcdBackups backups,
      BundleProvider bundles,
      ManagedSecrets secrets,
      WorkloadClusters workloads,
      ManagementCluster management,
      StrayEtcdMembers strays,
      ClusterPreview previews,
      ResyncSchedule resyncs,
      ServiceAccountKeys keys,
      ResourceCache cache) {
    this.keys = keys;
    this.cache = cache;
    this.resyncs = resyncs;
    this.previews = previews;
    this.management = management;
    this.strays = strays;
    this.bundles = bundles;
    this.backups = backups;
    this.secrets = secrets;
    this.workloads = workloads;
  }

  @Override
  public String service() {
    return "talos";
  }

  @Override
  public Kind<ClusterSpec, ClusterStatus> kind() {
    return Kinds.CLUSTER;
  }

  @Override
  public Class<ClusterProgress> progressType() {
    return ClusterProgress.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.MACHINE, Kinds.MACHINE_POOL);
  }

  @Override
  public Set<Action.Verb> verbs() {
    return Set.of(Action.Verb.RESTORE);
  }

  @Override
  public void start(Consumer<ResourceKey> wake) {
    keys.prepareForFirstCluster(cache);
  }

  @Override
  public Report reconcile(Run<ClusterSpec, ClusterStatus, ClusterProgress> run) {
    ResultRecorder recorder = run.plan(List.of());
    return KubernetesCalls.inRun(() -> backups.advance(run, recorder, bringUp(run, recorder)))
        .recheckAfter(resyncs.until(run.key(), StrayEtcdMembers.INTERVAL));
  }

  @Override
  public List<Preview.Change> preview(
      Proposal<ClusterSpec, ClusterStatus, ClusterProgress> proposal) {
    return previews.of(proposal);
  }

  @Override
  public void forget(ResourceKey key) {
    strays.forget(key);
    resyncs.forget(key);
    backups.forget(key);
  }

  /** The Secrets go last: without them, no node that is left could be reached again. */
  @Override
  public Report cleanUp(Run<ClusterSpec, ClusterStatus, ClusterProgress> run) {
    List<ClusterMachine> machines = machinesOf(run);
    if (!machines.isEmpty()) {
      ClusterMachine first = machines.get(0);
      ClusterStatus last = run.resource().details().orElse(ClusterStatus.NONE);
      return Report.waiting(
              Status.DELETING,
              ClusterReason.WAITING_FOR_MACHINES.because(
                  "Machines still to go: %s. %s: %s"
                      .formatted(machines.size(), first.name(), first.readiness().message()),
                  first.name()))
          .withDetails(
              ClusterReadiness.status(
                  run, machines, ClusterReadiness.Findings.of(last, last.secretsRef())));
    }
    ResultRecorder recorder = run.plan(List.of());
    return KubernetesCalls.inRun(
        () -> {
          run.checkOwnership();
          if (run.spec().secretsRef() != null) {
            bundles.forgetBootstrap(SecretOwner.of(run.metadata()), recorder);
          }
          secrets.prune(recorder, SecretOwner.of(run.metadata()), Set.of());
          return Report.deleted();
        });
  }

  private Report bringUp(
      Run<ClusterSpec, ClusterStatus, ClusterProgress> run, ResultRecorder recorder) {
    SecretOwner owner = SecretOwner.of(run.metadata());
    List<ClusterMachine> machines = machinesOf(run);
    ClusterStatus last = run.resource().details().orElse(ClusterStatus.NONE);
    ObjectRef talosconfig = owner.secret("talosconfig");
    recorder.expect(ManagedSecrets.item(BundleStore.secretOf(owner)));
    recorder.expect(ManagedSecrets.item(talosconfig));

    Optional<String> given =
        Optional.ofNullable(run.spec().secretsRef()).map(ClusterSpec.SecretsRef::name);
    Optional<ClusterProgress> progress =
        given.isPresent()
                && machines.stream()
                    .allMatch(machine -> machine.details().bootstrapDataSecretRef() == null)
            ? bundles.followUnproven(owner, given.get(), run.progress(), recorder)
            : run.progress();
    BundleProvider.Result result = bundles.obtain(owner, given, progress, recorder, run.waker());
    if (!(result instanceof BundleProvider.Available kept)) {
      // The status then has no secretsRef, which stops the Machines too.
      return ((BundleProvider.Stopped) result)
          .report()
          .withDetails(
              ClusterReadiness.status(run, machines, ClusterReadiness.Findings.of(last, null)));
    }
    StoredBundle stored = kept.stored();
    run.noteProgress(
        new ClusterProgress(stored.bundle().fingerprint(), stored.bootstrap().orElse(null)));
    secrets.ensure(
        recorder,
        owner,
        talosconfig,
        ClusterStatus.TALOSCONFIG_KEY,
        previous ->
            ClientFiles.talosconfig(
                owner.name(), stored.bundle(), endpoints(machines), previous, Clock.systemUTC()));

    Optional<Report> waiting = new EtcdBootstrapper(run, recorder, stored).advance(machines);
    boolean initialized = waiting.isEmpty();
    ObjectRef kubeconfig = last.kubeconfigRef();
    if (initialized) {
      ObjectRef file = owner.secret("kubeconfig");
      // The endpoint that the nodes serve, which a later spec does not move.
      String server = stored.bootstrap().orElseThrow().endpoint();
      secrets.ensure(
          recorder,
          owner,
          file,
          ClusterStatus.KUBECONFIG_KEY,
          previous ->
              ClientFiles.kubeconfig(
                  owner.name(), stored.bundle(), server, previous, Clock.systemUTC()));
      waiting = awaitKubernetes(run, file, server);
      kubeconfig = waiting.isEmpty() ? file : kubeconfig;
    }
    String shape =
        initialized
                || machines.stream().anyMatch(machine -> machine.details().infrastructureReady())
            ? stored.fixSettings(recorder, run.resource()).minor()
            : last.configShape();
    FixedSettings fixedSettings = stored.fixedSettings(run.resource());
    // A cluster that was taken over keeps the CoreDNS that it has until its Talos is upgraded.
    boolean keepsDns =
        stored.bootstrap().filter(BootstrapRecord::existing).isPresent()
            && TalosRelease.of(run.spec().talosVersion())
                .equals(Optional.of(fixedSettings.shape()));
    Optional<Report> pools = ClusterPools.behind(run);
    Optional<Report> own =
        waiting
            .or(() -> pools.filter(unused -> machines.stream().allMatch(ClusterMachine::ready)))
            .or(() -> updateCoreWorkloads(run, recorder, machines, keepsDns));
    List<String> strayMembers =
        initialized ? strays.find(run, stored, last.strayEtcdMembers()) : List.of();
    Report report =
        fixedSettings
            .objection(run.spec())
            .or(() -> patchFault(owner, run.spec(), stored.bundle(), fixedSettings))
            .map(obstacle -> Report.waiting(TalosStatus.BLOCKED, obstacle))
            .orElseGet(() -> ClusterReadiness.of(machines, own));
    return ClusterPools.addTo(StrayEtcdMembers.addTo(report, strayMembers), run)
        .withCondition(
            "Initialized",
            initialized,
            initialized
                ? ClusterReason.BOOTSTRAPPED.because("etcd has been bootstrapped")
                : ClusterReason.NOT_BOOTSTRAPPED.because("etcd has not been bootstrapped"))
        .withCondition(
            ClusterStatus.API_REACHABLE,
            waiting.isEmpty(),
            waiting
                .map(TalosStatus::obstacleOf)
                .orElse(ClusterReason.ANSWERS.because("The Kubernetes API answers")))
        .withDetails(
            ClusterReadiness.status(
                run,
                machines,
                new ClusterReadiness.Findings(
                    initialized,
                    BundleStore.secretOf(owner),
                    talosconfig,
                    kubeconfig,
                    shape,
                    strayMembers)));
  }

  /** Updates kube-proxy and CoreDNS, once every Machine is upgraded. */
  private Optional<Report> updateCoreWorkloads(
      Run<ClusterSpec, ClusterStatus, ClusterProgress> run,
      ResultRecorder recorder,
      List<ClusterMachine> machines,
      boolean keepsDns) {
    if (!machines.stream().allMatch(ClusterMachine::ready)
        || !(access(run, SecretOwner.of(run.metadata()).secret("kubeconfig"))
            instanceof ClusterAccess.Granted granted)) {
      return Optional.empty();
    }
    Optional<NodeConfig> config =
        machines.stream()
            .filter(ClusterMachine::controlPlane)
            .findFirst()
            .map(machine -> machine.details().bootstrapDataSecretRef())
            .flatMap(secret -> ManagedSecrets.machineConfig(management, secret))
            .map(NodeConfig::new);
    return config
        .flatMap(
            found ->
                new CoreImageUpdater(granted.client(), recorder)
                    .advance(found, keepsDns ? null : run.spec().talosVersion()))
        .map(
            name ->
                ClusterReason.WAITING_FOR_ROLLOUT.because("Waiting for " + name + " to roll out"))
        .map(why -> PollInterval.again(run, Report.waiting(TalosStatus.UPDATING, why)));
  }

  private ClusterAccess access(
      Run<ClusterSpec, ClusterStatus, ClusterProgress> run, ObjectRef kubeconfig) {
    return workloads.access(
        new ClusterId(run.key().namespace(), run.key().name()),
        run.metadata().uid(),
        new SecretKeyRef(kubeconfig.name(), ClusterStatus.KUBECONFIG_KEY));
  }

  private Optional<Report> awaitKubernetes(
      Run<ClusterSpec, ClusterStatus, ClusterProgress> run, ObjectRef kubeconfig, String server) {
    ClusterAccess access = access(run, kubeconfig);
    if (!(access instanceof ClusterAccess.Granted granted)) {
      return Optional.of(((ClusterAccess.Denied) access).report(TalosStatus.BOOTSTRAPPING));
    }
    String cause = "it is not ready";
    try {
      if (granted.client().raw("/readyz") != null) {
        return Optional.empty();
      }
    } catch (KubernetesClientException e) {
      cause = e.getCode() > 0 ? "it answers with HTTP " + e.getCode() : "no connection can be made";
    }
    boolean answeredBefore = run.resource().details().map(ClusterStatus::kubeconfigRef).isPresent();
    return Optional.of(
        PollInterval.again(
            run,
            Report.waiting(
                answeredBefore ? "Unreachable" : TalosStatus.BOOTSTRAPPING,
                ClusterReason.WAITING_FOR_KUBERNETES_API.because(
                    "Waiting for the Kubernetes API at " + server + ": " + cause))));
  }

  static Optional<Obstacle> patchFault(
      SecretOwner cluster, ClusterSpec spec, SecretsBundle bundle, FixedSettings fixedSettings) {
    try {
      new MachineConfigs(cluster.name(), spec, bundle, fixedSettings.shape()).checkPatches();
      return Optional.empty();
    } catch (InvalidConfig e) {
      return Optional.of(ClusterReason.CONFIG_INVALID.because(ErrorMessages.describe(e)));
    }
  }

  private static List<String> endpoints(List<ClusterMachine> machines) {
    return machines.stream()
        .filter(machine -> machine.controlPlane() && !machine.deleting())
        .flatMap(machine -> Stream.ofNullable(machine.talosAddress()))
        .toList();
  }

  private static List<ClusterMachine> machinesOf(
      Run<ClusterSpec, ClusterStatus, ClusterProgress> run) {
    return run.inCluster(Kinds.MACHINE, run.key().name()).stream()
        .map(machine -> ClusterMachine.of(machine, run.metadata().generation()))
        .toList();
  }
}
