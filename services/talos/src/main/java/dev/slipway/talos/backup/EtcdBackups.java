package dev.slipway.talos.backup;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Action;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.EtcdBackup;
import dev.slipway.process.Threads;
import dev.slipway.talos.etcd.ControlPlaneNode;
import dev.slipway.talos.secrets.BundleStore;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.status.KubernetesCalls;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;

/** Takes a Cluster's etcd snapshots and carries out its restores, at the end of each run. */
@Singleton
public class EtcdBackups {
  private final BundleStore bundles;
  private final SnapshotScheduler scheduler;
  private final SnapshotStores stores;
  private final ManagedSecrets secrets;
  private final TransferJobs<String> restores =
      new TransferJobs<>(Executors.newCachedThreadPool(Threads.named("etcd-restore")));

  EtcdBackups(
      BundleStore bundles,
      SnapshotScheduler scheduler,
      SnapshotStores stores,
      ManagedSecrets secrets) {
    this.bundles = bundles;
    this.scheduler = scheduler;
    this.stores = stores;
    this.secrets = secrets;
  }

  /** Adds the condition BackedUp to the report. During a restore, Ready reports its progress. */
  public Report advance(Run<ClusterSpec, ?, ?> run, ResultRecorder recorder, Report report) {
    List<Action> asked =
        run.actions().stream().filter(action -> action.verb() == Action.Verb.RESTORE).toList();
    EtcdBackup settings = run.spec().etcdBackup();
    if (settings == null) {
      asked.forEach(action -> run.refuse(action, "it has no spec.etcdBackup"));
      forget(run.key());
      return report;
    }
    if (!(report.details() instanceof ClusterStatus status)
        || status.secretsRef() == null
        || status.kubeconfigRef() == null
        || !(bundles.read(SecretOwner.of(run.metadata())) instanceof BundleStore.Present present)) {
      asked.forEach(
          action -> run.refuse(action, "it has never run, or its secrets bundle is missing"));
      return report;
    }
    BackupTarget cluster =
        new BackupTarget(run.key(), settings, present.stored().bundle(), controlPlanes(run));
    EtcdRestorer restorer = new EtcdRestorer(run, cluster, recorder, stores, secrets, restores);
    for (Action action : asked) {
      // The action is acknowledged when the run ends, so refuse it if its request was not stored.
      try {
        restorer.accept(action).ifPresent(why -> run.refuse(action, why));
      } catch (RuntimeException e) {
        run.refuse(action, KubernetesCalls.explain(e));
      }
    }
    return restorer
        .advance()
        .map(restoring -> withFactsOf(report, restoring.withDetails(status)))
        .orElseGet(() -> scheduler.advance(cluster, recorder, report, run.waker()));
  }

  public void forget(ResourceKey key) {
    scheduler.forget(key);
    restores.forget(key);
  }

  private static Report withFactsOf(Report usual, Report restoring) {
    List<Report.Fact> facts = new ArrayList<>(usual.facts());
    facts.set(0, restoring.readiness());
    return new Report(
        restoring.phase(),
        List.copyOf(facts),
        restoring.details(),
        restoring.held(),
        restoring.next());
  }

  private static Map<String, List<String>> controlPlanes(Run<ClusterSpec, ?, ?> run) {
    Map<String, List<String>> addresses = new TreeMap<>();
    for (ControlPlaneNode controlPlane : ControlPlaneNode.allOf(run, run.key().name())) {
      if (controlPlane.hasHost()) {
        addresses.put(controlPlane.machine(), controlPlane.addresses());
      }
    }
    return addresses;
  }
}
