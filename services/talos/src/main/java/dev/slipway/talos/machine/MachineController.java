package dev.slipway.talos.machine;

import dev.slipway.common.loop.Controller;
import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.ClusterSpec;
import dev.slipway.model.kinds.ClusterStatus;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.Owner;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** Takes a Machine from its config, through a host, to a Ready Node. */
@Singleton
public class MachineController implements Controller<MachineSpec, MachineStatus> {
  private final Bundles bundles;
  private final Imaging imaging;
  private final Joining joining;
  private final Retirement retirement;

  MachineController(Bundles bundles, Imaging imaging, Joining joining, Retirement retirement) {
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
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.HOST_CLAIM, Kinds.CLUSTER, Kinds.EXTERNAL_CLUSTER);
  }

  @Override
  public Report reconcile(Run<MachineSpec, MachineStatus> run) {
    Findings findings = new Findings(run.resource());
    return findings
        .addTo(Account.keep(run, account -> bringUp(run, account, findings)))
        .recheckAfter(Polling.AT_REST);
  }

  @Override
  public Report cleanUp(Run<MachineSpec, MachineStatus> run) {
    joining.forget(run.key());
    Findings findings = new Findings(run.resource());
    return findings.addTo(Account.keep(run, account -> retirement.advance(run, account, findings)));
  }

  @Override
  public void forget(ResourceKey key) {
    joining.forget(key);
  }

  private Report bringUp(Run<MachineSpec, MachineStatus> run, Account account, Findings findings) {
    String name = run.spec().clusterRef();
    Snapshot<ClusterSpec, ClusterStatus> cluster = run.find(Kinds.CLUSTER, name).orElse(null);
    if (cluster == null) {
      return Report.waiting(
          Status.PENDING,
          "ClusterNotFound",
          "There is no Cluster named " + name,
          "Apply it, or check spec.clusterRef. An ExternalCluster has no Machines.");
    }
    findings.sawCluster(cluster.metadata());
    if (cluster.metadata().deleting()) {
      return Report.waiting(
          Status.PENDING,
          "ClusterDeleting",
          "Cluster " + name + " is being deleted",
          "Delete this Machine too.");
    }
    Optional<ClusterStatus> status =
        cluster.details().filter(details -> details.secretsRef() != null);
    if (status.isEmpty()
        || !(bundles.read(Owner.of(cluster.metadata())) instanceof Bundles.Present present)) {
      return Report.waiting(
          Status.PENDING,
          "WaitingForSecrets",
          "Waiting for the secrets bundle of Cluster " + name,
          "See: slipway describe cluster " + name);
    }
    SecretsBundle bundle = present.stored().bundle();
    return imaging
        .advance(run, account, findings, new MachineConfigs(name, cluster.spec(), bundle))
        .orElseGet(() -> joining.follow(run, findings, status.get(), bundle));
  }
}
