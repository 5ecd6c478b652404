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
import dev.slipway.model.Action;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.preview.Preview;
import dev.slipway.talos.backup.Backups;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.change.Origins;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.credentials.ClientFiles;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.Rounds;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.ClusterReason;
import dev.slipway.talos.status.KubernetesCalls;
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
public class ClusterController implements Controller<ClusterSpec, ClusterStatus, Remembered> {
  private final BundleKeeper bundles;
  private final Backups backups;
  private final OwnSecrets secrets;
  private final WorkloadClusters workloads;
  private final ManagementCluster management;
  private final Strays strays;
  private final ClusterPreview previews;
  private final Rounds rounds;

  ClusterController(
      Backups backups,
      BundleKeeper bundles,
      OwnSecrets secrets,
      WorkloadClusters workloads,
      ManagementCluster management,
      Strays strays,
      ClusterPreview previews,
      Rounds rounds) {
    this.rounds = rounds;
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
  public Class<Remembered> progressType() {
    return Remembered.class;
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
    bundles.prepare();
  }

  @Override
  public Report reconcile(Run<ClusterSpec, ClusterStatus, Remembered> run) {
    ResultRecorder recorder = run.plan(List.of());
    return KubernetesCalls.inRun(() -> backups.advance(run, recorder, bringUp(run, recorder)))
        .recheckAfter(rounds.until(run.key(), Strays.PACE));
  }

  @Override
  public List<Preview.Change> preview(Proposal<ClusterSpec, ClusterStatus, Remembered> proposal) {
    return previews.of(proposal);
  }

  @Override
  public void forget(ResourceKey key) {
    strays.forget(key);
    rounds.forget(key);
    backups.forget(key);
  }

  /** The Secrets go last: without them, no node that is left could be reached again. */
  @Override
  public Report cleanUp(Run<ClusterSpec, ClusterStatus, Remembered> run) {
    List<Member> machines = machinesOf(run);
    if (!machines.isEmpty()) {
      Member first = machines.get(0);
      ClusterStatus last = run.resource().details().orElse(ClusterStatus.NONE);
      return Report.waiting(
              Status.DELETING,
              ClusterReason.WAITING_FOR_MACHINES.because(
                  "Machines still to go: %s. %s: %s"
                      .formatted(machines.size(), first.name(), first.readiness().message()),
                  first.name()))
          .withDetails(
              Readiness.status(
                  machines,
                  last,
                  Pools.limits(run, machines),
                  Readiness.Own.of(last, last.secretsRef())));
    }
    ResultRecorder recorder = run.plan(List.of());
    return KubernetesCalls.inRun(
        () -> {
          run.checkOwnership();
          if (run.spec().secretsRef() != null) {
            bundles.forgetBootstrap(Owner.of(run.metadata()), recorder);
          }
          secrets.prune(recorder, Owner.of(run.metadata()), Set.of());
          return Report.deleted();
        });
  }

  private Report bringUp(Run<ClusterSpec, ClusterStatus, Remembered> run, ResultRecorder recorder) {
    Owner owner = Owner.of(run.metadata());
    List<Member> machines = machinesOf(run);
    ClusterStatus last = run.resource().details().orElse(ClusterStatus.NONE);
    ObjectRef talosconfig = owner.secret("talosconfig");
    recorder.expect(OwnSecrets.item(Bundles.secretOf(owner)));
    recorder.expect(OwnSecrets.item(talosconfig));

    BundleKeeper.Result result =
        bundles.obtain(
            owner,
            Optional.ofNullable(run.spec().secretsRef()).map(ClusterSpec.SecretsRef::name),
            run.progress(),
            recorder,
            run.waker());
    if (!(result instanceof BundleKeeper.Kept kept)) {
      // With no secretsRef, the Machines stop too.
      return ((BundleKeeper.Stopped) result)
          .report()
          .withDetails(
              Readiness.status(
                  machines, last, Pools.limits(run, machines), Readiness.Own.of(last, null)));
    }
    StoredBundle stored = kept.stored();
    run.noteProgress(
        new Remembered(stored.bundle().fingerprint(), stored.bootstrap().orElse(null)));
    secrets.ensure(
        recorder,
        owner,
        talosconfig,
        ClusterStatus.TALOSCONFIG_KEY,
        previous ->
            ClientFiles.talosconfig(
                owner.name(), stored.bundle(), endpoints(machines), previous, Clock.systemUTC()));

    Optional<Report> waiting = new Bootstrapper(run, recorder, stored).advance(machines);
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
            ? stored.keepOrigins(recorder, run.resource()).minor()
            : last.configShape();
    Origins origins = stored.origins(run.resource());
    Optional<Report> pools = Pools.behind(run);
    Optional<Report> own =
        waiting
            .or(() -> pools.filter(unused -> machines.stream().allMatch(Member::ready)))
            .or(() -> updateCoreWorkloads(run, recorder, machines));
    List<String> strangers =
        initialized ? strays.find(run, stored, last.strayEtcdMembers()) : List.of();
    Report report =
        origins
            .objection(run.spec())
            .map(hold -> Report.waiting(TalosStatus.BLOCKED, hold))
            .or(() -> patchFault(run, stored.bundle(), origins.shape()))
            .orElseGet(() -> Readiness.of(machines, own));
    return Pools.addTo(Strays.addTo(report, strangers), run)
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
            Readiness.status(
                machines,
                last,
                Pools.limits(run, machines),
                new Readiness.Own(
                    initialized,
                    Bundles.secretOf(owner),
                    talosconfig,
                    kubeconfig,
                    shape,
                    strangers)));
  }

  /** The last part of an upgrade, once every Machine has had its own. */
  private Optional<Report> updateCoreWorkloads(
      Run<ClusterSpec, ClusterStatus, Remembered> run,
      ResultRecorder recorder,
      List<Member> machines) {
    if (!machines.stream().allMatch(Member::ready)
        || !(access(run, Owner.of(run.metadata()).secret("kubeconfig"))
            instanceof ClusterAccess.Granted granted)) {
      return Optional.empty();
    }
    Optional<NodeConfig> config =
        machines.stream()
            .filter(Member::controlPlane)
            .findFirst()
            .map(machine -> machine.details().bootstrapDataSecretRef())
            .flatMap(
                secret ->
                    management.secretValue(
                        secret.namespace(),
                        new SecretKeyRef(secret.name(), MachineStatus.CONFIG_KEY)))
            .map(NodeConfig::new);
    return config
        .flatMap(
            found ->
                CoreWorkloads.advance(granted.client(), found, run.spec().talosVersion(), recorder))
        .map(
            name ->
                Polling.again(
                    run,
                    Report.waiting(
                        TalosStatus.UPDATING,
                        ClusterReason.WAITING_FOR_ROLLOUT.because(
                            "Waiting for " + name + " to roll out"))));
  }

  private ClusterAccess access(
      Run<ClusterSpec, ClusterStatus, Remembered> run, ObjectRef kubeconfig) {
    return workloads.access(
        new ClusterId(run.key().namespace(), run.key().name()),
        run.metadata().uid(),
        new SecretKeyRef(kubeconfig.name(), ClusterStatus.KUBECONFIG_KEY));
  }

  private Optional<Report> awaitKubernetes(
      Run<ClusterSpec, ClusterStatus, Remembered> run, ObjectRef kubeconfig, String server) {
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
        Polling.again(
            run,
            Report.waiting(
                answeredBefore ? "Unreachable" : TalosStatus.BOOTSTRAPPING,
                ClusterReason.WAITING_FOR_KUBERNETES_API.because(
                    "Waiting for the Kubernetes API at " + server + ": " + cause))));
  }

  private static Optional<Report> patchFault(
      Run<ClusterSpec, ClusterStatus, Remembered> run, SecretsBundle bundle, TalosRelease shape) {
    try {
      new MachineConfigs(run.key().name(), run.spec(), bundle, shape).checkPatches();
      return Optional.empty();
    } catch (InvalidConfig e) {
      return Optional.of(
          Report.waiting(
              TalosStatus.BLOCKED,
              ClusterReason.CONFIG_INVALID.because(ErrorMessages.describe(e))));
    }
  }

  private static List<String> endpoints(List<Member> machines) {
    return machines.stream()
        .filter(machine -> machine.controlPlane() && !machine.deleting())
        .flatMap(machine -> Stream.ofNullable(machine.talosAddress()))
        .toList();
  }

  private static List<Member> machinesOf(Run<ClusterSpec, ClusterStatus, Remembered> run) {
    return run.inCluster(Kinds.MACHINE, run.key().name()).stream()
        .map(machine -> Member.of(machine, run.metadata().generation()))
        .toList();
  }
}
