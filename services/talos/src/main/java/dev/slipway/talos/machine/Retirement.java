package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.loop.Child;
import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Digests;
import dev.slipway.model.Status;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.ClusterSpec;
import dev.slipway.model.kinds.ClusterStatus;
import dev.slipway.model.kinds.HostClaimSpec;
import dev.slipway.model.kinds.HostClaimStatus;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.Membership;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A Machine's clean-up: leave the cluster, free the host, then remove the Node and the Secrets. */
@Singleton
class Retirement {
  /** How long a claim that was asked for just before the deletion may take to show. */
  private static final Duration CLAIM_IN_FLIGHT = Duration.ofSeconds(5);

  private final Departure departure;
  private final OwnSecrets secrets;

  Retirement(Departure departure, OwnSecrets secrets) {
    this.departure = departure;
    this.secrets = secrets;
  }

  Report advance(Run<MachineSpec, MachineStatus> run, Account account, Findings findings) {
    Optional<Snapshot<ClusterSpec, ClusterStatus>> cluster =
        run.find(Kinds.CLUSTER, run.spec().clusterRef());
    cluster.map(Snapshot::metadata).ifPresent(findings::sawCluster);
    findings.sawMachines(run.inCluster(Kinds.MACHINE, run.spec().clusterRef()));
    Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim =
        run.find(Kinds.HOST_CLAIM, run.key().name()).filter(present -> Imaging.isOwn(run, present));
    Notes notes = Notes.of(run);
    if (claim.isPresent()) {
      run.noteProgress(notes.seen(Digests.of(claim.get().spec())));
      return release(run, account, findings, cluster, claim.get());
    }
    if (notes.claimAsked()
        && notes.claimSeen() == null
        && Instant.now()
            .isBefore(requireNonNull(run.metadata().deletionTimestamp()).plus(CLAIM_IN_FLIGHT))) {
      return Report.waiting(
              Status.DELETING,
              "WaitingForClaim",
              "Waiting for a HostClaim that was just asked for",
              "Nothing: this takes a few seconds.")
          .recheckAfter(CLAIM_IN_FLIGHT);
    }
    Optional<Report> waiting =
        cluster
            .filter(present -> !present.metadata().deleting())
            .flatMap(staying -> departure.removeNode(run, account, findings, staying));
    if (waiting.isPresent()) {
      return waiting.get();
    }
    if (notes.claimSeen() != null) {
      account.note(Outcome.Pruned.of(Imaging.claimItem(run.key()), true));
    }
    secrets.prune(account, Owner.of(run.metadata()), Set.of());
    return Report.deleted();
  }

  private Report release(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Findings findings,
      Optional<Snapshot<ClusterSpec, ClusterStatus>> cluster,
      Snapshot<HostClaimSpec, HostClaimStatus> claim) {
    claim.details().ifPresent(findings::sawClaim);
    if (!claim.metadata().deleting()) {
      Optional<Report> held =
          passOnCare(run, claim).or(() -> whatHolds(run, account, findings, cluster, claim));
      if (held.isPresent()) {
        return held.get();
      }
      run.requestDeletion(Kinds.HOST_CLAIM, claim.name());
    }
    boolean taken = claim.metadata().deleting() && claim.observed();
    return Report.waiting(
        Status.DELETING,
        "ReleasingHost",
        taken
            ? claim.readyCondition().message()
            : "Waiting for the inventory service to free the host",
        "See: slipway describe hostclaim " + claim.name());
  }

  /** A member may be deleted before its claim has heard which disks to keep. */
  private static Optional<Report> passOnCare(
      Run<MachineSpec, MachineStatus> run, Snapshot<HostClaimSpec, HostClaimStatus> claim) {
    Membership membership = run.spec().membership();
    if (membership == null || membership.care().equals(claim.spec().care())) {
      return Optional.empty();
    }
    HostClaimSpec.Requests last = claim.spec().requests();
    HostClaimSpec told =
        claim
            .spec()
            .with(
                new HostClaimSpec.Requests(last.reimages(), last.powerCycles(), membership.care()));
    run.request(Child.owned(Kinds.HOST_CLAIM, claim.name(), Map.of(), told));
    return Optional.of(
        Report.waiting(
            Status.DELETING,
            "WaitingForClaim",
            "Waiting for the HostClaim to be told what becomes of the host",
            "If this lasts, check that the gateway runs."));
  }

  private Optional<Report> whatHolds(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Findings findings,
      Optional<Snapshot<ClusterSpec, ClusterStatus>> cluster,
      Snapshot<HostClaimSpec, HostClaimStatus> claim) {
    boolean clusterGoes = cluster.filter(present -> present.metadata().deleting()).isPresent();
    if (claim.status().observedGeneration() == 0 && !clusterGoes) {
      return Optional.of(
          Report.waiting(
              Status.DELETING,
              "WaitingForClaim",
              "Waiting for the inventory service to say whether the Machine has a host",
              "If this lasts, check that the inventory service runs."));
    }
    if (findings.status(false).hostRef() == null) {
      return Optional.empty();
    }
    if (cluster.isEmpty()) {
      return Optional.of(
          Report.waiting(
              Status.DELETING,
              "ClusterNotFound",
              "There is no Cluster named "
                  + run.spec().clusterRef()
                  + ", so it is unknown whether the node can be spared",
              "Apply the Cluster again, or delete this Machine with --orphan."));
    }
    return departure.prepare(run, account, findings, cluster.get(), claim.details());
  }
}
