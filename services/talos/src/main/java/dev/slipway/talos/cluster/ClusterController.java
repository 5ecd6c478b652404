package dev.slipway.talos.cluster;

import dev.slipway.common.Faults;
import dev.slipway.common.kube.Access;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.loop.Controller;
import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.table.ClusterId;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.ClusterSpec;
import dev.slipway.model.kinds.ClusterStatus;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.ObjectRef;
import dev.slipway.model.kinds.SecretKeyRef;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.credentials.ClientFiles;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.result.Reasons;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import dev.slipway.talos.secrets.StoredBundle;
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
public class ClusterController implements Controller<ClusterSpec, ClusterStatus> {
  private final BundleKeeper bundles;
  private final OwnSecrets secrets;
  private final WorkloadClusters workloads;

  ClusterController(BundleKeeper bundles, OwnSecrets secrets, WorkloadClusters workloads) {
    this.bundles = bundles;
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
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.MACHINE);
  }

  @Override
  public void start(Consumer<ResourceKey> wake) {
    bundles.prepare();
  }

  @Override
  public Report reconcile(Run<ClusterSpec, ClusterStatus> run) {
    return Account.keep(run, account -> bringUp(run, account)).recheckAfter(Polling.AT_REST);
  }

  /** The Secrets go last: without them, no node that is left could be reached again. */
  @Override
  public Report cleanUp(Run<ClusterSpec, ClusterStatus> run) {
    List<Member> machines = machinesOf(run);
    if (!machines.isEmpty()) {
      Member first = machines.get(0);
      return Report.waiting(
          Status.DELETING,
          "WaitingForMachines",
          "Machines still to go: %s. %s: %s"
              .formatted(machines.size(), first.name(), first.readiness().message()),
          "See: slipway describe machine " + first.name());
    }
    return Account.keep(
        run,
        account -> {
          run.checkOwnership();
          if (run.spec().secretsRef() != null) {
            bundles.forgetBootstrap(Owner.of(run.metadata()), account);
          }
          secrets.prune(account, Owner.of(run.metadata()), Set.of());
          return Report.deleted();
        });
  }

  private Report bringUp(Run<ClusterSpec, ClusterStatus> run, Account account) {
    Owner owner = Owner.of(run.metadata());
    List<Member> machines = machinesOf(run);
    ClusterStatus last =
        run.resource()
            .details()
            .orElseGet(() -> Readiness.status(List.of(), false, null, null, null));
    ObjectRef talosconfig = owner.secret("talosconfig");
    account.expect(OwnSecrets.item(Bundles.secretOf(owner)));
    account.expect(OwnSecrets.item(talosconfig));

    BundleKeeper.Result result =
        bundles.obtain(
            owner,
            Optional.ofNullable(run.spec().secretsRef()).map(ClusterSpec.SecretsRef::name),
            run.progress(Remembered.class),
            account,
            run.waker());
    if (!(result instanceof BundleKeeper.Kept kept)) {
      // With no secretsRef, the Machines stop too.
      return ((BundleKeeper.Stopped) result)
          .report()
          .withDetails(
              Readiness.status(
                  machines, last.initialized(), null, last.talosconfigRef(), last.kubeconfigRef()));
    }
    StoredBundle stored = kept.stored();
    run.noteProgress(
        new Remembered(stored.bundle().fingerprint(), stored.bootstrap().orElse(null)));
    secrets.ensure(
        account,
        owner,
        talosconfig,
        ClusterStatus.TALOSCONFIG_KEY,
        previous ->
            ClientFiles.talosconfig(
                owner.name(), stored.bundle(), endpoints(machines), previous, Clock.systemUTC()));

    Optional<Report> waiting = new Bootstrapper(run, account, stored).advance(machines);
    boolean initialized = waiting.isEmpty();
    ObjectRef kubeconfig = last.kubeconfigRef();
    if (initialized) {
      ObjectRef file = owner.secret("kubeconfig");
      // The endpoint that the nodes serve, which a later spec does not move.
      String server = stored.bootstrap().orElseThrow().endpoint();
      secrets.ensure(
          account,
          owner,
          file,
          ClusterStatus.KUBECONFIG_KEY,
          previous ->
              ClientFiles.kubeconfig(
                  owner.name(), stored.bundle(), server, previous, Clock.systemUTC()));
      waiting = awaitKubernetes(run, file, server);
      kubeconfig = waiting.isEmpty() ? file : kubeconfig;
    }
    Optional<Report> own = waiting;
    return patchFault(run, stored.bundle())
        .orElseGet(() -> Readiness.of(machines, own))
        .withCondition(
            "Initialized",
            initialized,
            initialized ? "Bootstrapped" : "NotBootstrapped",
            initialized ? "etcd has been bootstrapped" : "etcd has not been bootstrapped")
        .withDetails(
            Readiness.status(
                machines, initialized, Bundles.secretOf(owner), talosconfig, kubeconfig));
  }

  private Optional<Report> awaitKubernetes(
      Run<ClusterSpec, ClusterStatus> run, ObjectRef kubeconfig, String server) {
    Access access =
        workloads.access(
            new ClusterId(run.key().namespace(), run.key().name()),
            run.metadata().uid(),
            new SecretKeyRef(kubeconfig.name(), ClusterStatus.KUBECONFIG_KEY));
    if (!(access instanceof Access.Granted granted)) {
      return Optional.of(((Access.Denied) access).report(Readiness.BOOTSTRAPPING));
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
                answeredBefore ? "Unreachable" : Readiness.BOOTSTRAPPING,
                "WaitingForKubernetesApi",
                "Waiting for the Kubernetes API at " + server + ": " + cause,
                "If this lasts, check that controlPlaneEndpoint leads to the control planes, that they can pull images, and that most of them are up.")));
  }

  private static Optional<Report> patchFault(
      Run<ClusterSpec, ClusterStatus> run, SecretsBundle bundle) {
    try {
      new MachineConfigs(run.key().name(), run.spec(), bundle).checkPatches();
      return Optional.empty();
    } catch (InvalidConfig e) {
      return Optional.of(
          Report.waiting(
              "Blocked",
              Reasons.CONFIG_INVALID,
              Faults.describe(e),
              "Mend the patch. No host is touched until then."));
    }
  }

  private static List<String> endpoints(List<Member> machines) {
    return machines.stream()
        .filter(machine -> machine.controlPlane() && !machine.deleting())
        .flatMap(machine -> Stream.ofNullable(machine.talosAddress()))
        .toList();
  }

  private static List<Member> machinesOf(Run<ClusterSpec, ClusterStatus> run) {
    return run.inCluster(Kinds.MACHINE, run.key().name()).stream()
        .map(machine -> Member.of(machine, run.metadata().generation()))
        .toList();
  }
}
