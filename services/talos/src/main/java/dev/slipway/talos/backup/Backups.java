package dev.slipway.talos.backup;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Action;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.EtcdBackup;
import dev.slipway.talos.cluster.Remembered;
import dev.slipway.talos.etcd.ControlPlane;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.Owner;
import dev.slipway.talos.status.KubernetesCalls;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a Cluster's run does about snapshots and restores, after its other work. */
@Singleton
public class Backups {
  private final Bundles bundles;
  private final Schedule schedule;
  private final Restorer restorer;

  Backups(Bundles bundles, Schedule schedule, Restorer restorer) {
    this.bundles = bundles;
    this.schedule = schedule;
    this.restorer = restorer;
  }

  /**
   * Adds the condition BackedUp to the run's report. During a restore, that says what is waited
   * for.
   */
  public Report advance(
      Run<ClusterSpec, ClusterStatus, Remembered> run, ResultRecorder recorder, Report report) {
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
        || !(bundles.read(Owner.of(run.metadata())) instanceof Bundles.Present present)) {
      asked.forEach(
          action -> run.refuse(action, "it has never run, or its secrets bundle is missing"));
      return report;
    }
    Subject cluster =
        new Subject(run.key(), settings, present.stored().bundle(), controlPlanes(run));
    for (Action action : asked) {
      // Until the request is stored, a run that throws must not count as a yes.
      try {
        restorer.accept(run, cluster, recorder, action).ifPresent(why -> run.refuse(action, why));
      } catch (RuntimeException e) {
        run.refuse(action, KubernetesCalls.explain(e));
      }
    }
    return restorer
        .advance(run, cluster, recorder)
        .map(restoring -> withFactsOf(report, restoring.withDetails(status)))
        .orElseGet(() -> schedule.advance(cluster, recorder, report, run.waker()));
  }

  public void forget(ResourceKey key) {
    schedule.forget(key);
    restorer.forget(key);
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

  private static Map<String, List<String>> controlPlanes(
      Run<ClusterSpec, ClusterStatus, Remembered> run) {
    Map<String, List<String>> addresses = new TreeMap<>();
    for (ControlPlane controlPlane : ControlPlane.allOf(run, run.key().name())) {
      if (controlPlane.hasHost()) {
        addresses.put(controlPlane.machine(), controlPlane.addresses());
      }
    }
    return addresses;
  }
}
