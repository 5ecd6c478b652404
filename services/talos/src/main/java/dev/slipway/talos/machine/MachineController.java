package dev.slipway.talos.machine;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.loop.Controller;
import dev.slipway.common.loop.Proposal;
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
import dev.slipway.model.preview.Preview;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.Rounds;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Takes a Machine from its config, through a host, to a Ready Node, and keeps that up to date. */
@Singleton
public class MachineController implements Controller<MachineSpec, MachineStatus> {
  private final Bundles bundles;
  private final Imaging imaging;
  private final Joining joining;
  private final Retirement retirement;
  private final ManagementCluster management;
  private final WorkloadClusters workloads;
  private final OwnSecrets secrets;
  private final MachinePreview previews;
  private final Rounds rounds;

  MachineController(
      Bundles bundles,
      Imaging imaging,
      Joining joining,
      Retirement retirement,
      ManagementCluster management,
      WorkloadClusters workloads,
      OwnSecrets secrets,
      MachinePreview previews,
      Rounds rounds) {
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
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.HOST, Kinds.HOST_CLAIM, Kinds.CLUSTER, Kinds.EXTERNAL_CLUSTER);
  }

  @Override
  public Report reconcile(Run<MachineSpec, MachineStatus> run) {
    Findings findings = new Findings(run.resource());
    Notes notes = Notes.of(run);
    if (notes.operation() == null
        && notes.failure() == null
        && MemberNotes.of(run).outage() == null) {
      findings.wants(null); // A run that stops early must not sit on a turn.
    }
    return findings
        .addTo(
            Account.keep(
                run,
                account ->
                    NodeMarks.keep(
                        run,
                        account,
                        findings,
                        () -> workloads.access(run, run.spec().clusterRef()),
                        bringUp(run, account, findings))))
        .recheckAfter(rounds.until(run.key(), Polling.AT_REST));
  }

  @Override
  public Report cleanUp(Run<MachineSpec, MachineStatus> run) {
    joining.forget(run.key());
    Findings findings = new Findings(run.resource());
    findings.wants(null);
    return findings.addTo(Account.keep(run, account -> retirement.advance(run, account, findings)));
  }

  @Override
  public List<Preview.Change> preview(Proposal<MachineSpec, MachineStatus> proposal) {
    return previews.of(proposal);
  }

  @Override
  public void forget(ResourceKey key) {
    joining.forget(key);
    rounds.forget(key);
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
    Plans plans = new Plans(management, run.resource(), cluster, present.stored());
    Optional<Report> claim = imaging.advance(run, account, findings, plans);
    boolean member = run.spec().membership() != null;
    // A pool goes by whether its member works, whatever the claim of a written host waits for.
    boolean looksOn =
        member && Imaging.claimOf(run).isPresent() && findings.status(false).infrastructureReady();
    Optional<Report> unprovisioned =
        claim
            .filter(unused -> !looksOn)
            .or(() -> LiveIso.sendConfig(run, account, findings, bundle, management));
    if (unprovisioned.isPresent()) {
      return unprovisioned.get();
    }
    plans.load(findings.status(false).bootstrapDataSecretRef());
    plans.running().ifPresent(findings::sawConfig);
    Report health = joining.follow(run, findings, status.get(), bundle);
    findings.sawHealth(health);
    findings
        .schematic()
        .ifPresent(reported -> run.noteProgress(Notes.of(run).sawSchematic(reported)));
    RunningNode node =
        new RunningNode(
            run, account, findings, new TalosNodes(bundle), workloads.access(run, name), secrets);
    boolean changing = Notes.of(run).operation() != null;
    Maintenance maintenance = new Maintenance(node, plans, cluster);
    return (member
            ? new Orders(node, plans, new Turns(run, findings, cluster))
                .advance(health, maintenance::advance)
            : maintenance.advance())
        .or(() -> claim.map(waiting -> Polling.again(run, waiting)))
        // The health that was seen before the change ended is out of date.
        .orElseGet(() -> changing ? health.recheckAfter(Duration.ZERO) : health);
  }
}
