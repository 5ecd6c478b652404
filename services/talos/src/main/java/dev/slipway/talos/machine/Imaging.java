package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.loop.Child;
import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.Digests;
import dev.slipway.model.Faults;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.HostClaimSpec;
import dev.slipway.model.kinds.HostClaimStatus;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.Membership;
import dev.slipway.model.kinds.ObjectRef;
import dev.slipway.talos.change.Hold;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfig;
import dev.slipway.talos.node.Addresses;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.result.Reasons;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gets a Machine's config into a Secret, and through a HostClaim onto a host. */
@Singleton
class Imaging {

  private static final String PHASE = "Provisioning";
  private static final String BLOCKED = "Blocked";
  private static final int DIGEST_IN_NAME = 12;

  private final OwnSecrets secrets;

  Imaging(OwnSecrets secrets) {
    this.secrets = secrets;
  }

  static ApplyRef claimItem(ResourceKey machine) {
    return ApplyRef.of(Kinds.HOST_CLAIM.name(), "slipway.dev", machine.namespace(), machine.name());
  }

  /** Empty once the host is provisioned; until then, what is waited for. */
  Optional<Report> advance(
      Run<MachineSpec, MachineStatus> run, Account account, Findings findings, Plans plans) {
    Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim =
        run.find(Kinds.HOST_CLAIM, run.key().name());
    if (claim
        .filter(present -> !isOwn(run, present) || present.metadata().deleting())
        .isPresent()) {
      return Optional.of(
          Report.waiting(
              Status.PENDING,
              "ClaimNotUsable",
              "The HostClaim of this name is being deleted, or belongs to an earlier Machine",
              "See: slipway describe hostclaim " + run.key().name()));
    }
    if (claim.isEmpty() && findings.status(false).hostRef() != null) {
      return Optional.of(
          Report.waiting(
              BLOCKED,
              "ClaimLost",
              "The HostClaim that held this Machine's host is gone",
              "Delete the Machine and apply it again. A Machine never takes a second host."));
    }
    Optional<HostClaimStatus> held = claim.flatMap(Snapshot::details);
    held.ifPresent(findings::sawClaim);

    Owner owner = Owner.of(run.metadata());
    Membership membership = run.spec().membership();
    if (membership != null && claim.isPresent()) {
      HostClaimSpec.Requests stored = claim.get().spec().requests();
      // After a restore, only the host may know of an imaging since the backup.
      int asked = Math.max(stored.reimages(), held.map(HostClaimStatus::reimages).orElse(0));
      MemberNotes.of(run).asking(asked, stored.powerCycles()).note(run);
      findings.sawCare(claim.get().spec().care());
    }
    Optional<HostClaimStatus.Imaging> written =
        held.filter(
                status ->
                    status.provisioned() && status.reimages() >= MemberNotes.of(run).reimages())
            .map(HostClaimStatus::imaging);
    if (written.isPresent()) {
      // Changes reach a written host through its Talos API.
      String secret = written.get().userDataSecret();
      findings.storedConfig(new ObjectRef(secret, owner.namespace()));
      // A search by label reads every Secret of the namespace, so it needs a sign of another
      // config.
      MachineStatus last = run.resource().details().orElse(MachineStatus.NONE);
      boolean onlyConfig =
          claim.orElseThrow().metadata().generation() == 1
              && new ObjectRef(secret, owner.namespace()).equals(last.bootstrapDataSecretRef());
      if (!last.infrastructureReady() && !onlyConfig) {
        secrets.prune(account, owner, Set.of(secret));
      }
      return request(run, account, claim, written.get());
    }
    if (membership != null) {
      // No node runs that would have to be drained first.
      MemberNotes.of(run).asking(membership.orders().reimages(), 0).note(run);
      findings.awaitsImage(membership.orders().restarts());
    }
    MachineConfig config;
    try {
      if (claim.isEmpty()) {
        plans.configs().checkPatches();
      }
      config = plans.wanted();
    } catch (InvalidConfig e) {
      account.note(
          Outcome.NotAttempted.of(
              claimItem(run.key()), Outcome.Reason.DEPENDENCY_FAILED, Faults.describe(e)));
      return Optional.of(
          Report.waiting(
                  BLOCKED,
                  Reasons.CONFIG_INVALID,
                  Faults.describe(e),
                  "Mend it. No host is touched until then.")
              .recheckAfter(Duration.ofSeconds(5)));
    }

    // Each first config has a name of its own, so Metal3 never reads one that is changing.
    int reimages = MemberNotes.of(run).reimages();
    ObjectRef secret =
        owner.secret(
            "config-"
                + config.digest().substring(0, DIGEST_IN_NAME)
                + (reimages == 0 ? "" : "-" + reimages));
    boolean newConfig = !secret.equals(findings.status(false).bootstrapDataSecretRef());
    Optional<Hold> objection =
        plans
            .objectionToNewHost()
            .or(() -> newConfig ? plans.objectionToHostname(run) : Optional.empty());
    if (objection.isPresent()) {
      account.note(
          Outcome.NotAttempted.of(
              claimItem(run.key()), Outcome.Reason.FILTERED, objection.get().message()));
      return Optional.of(objection.get().report(BLOCKED));
    }
    // One that is there already may be an orphaned node's record of what it took since.
    secrets.ensure(
        account,
        owner,
        secret,
        MachineStatus.CONFIG_KEY,
        previous -> previous.orElseGet(() -> plans.firstConfig().yaml()));
    findings.storedConfig(secret);
    return request(
        run,
        account,
        claim,
        new HostClaimStatus.Imaging(plans.configs().cluster().talosImage(), secret.name()));
  }

  /** The Machine's own claim, unless that is being deleted. */
  static Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claimOf(
      Run<MachineSpec, MachineStatus> run) {
    return run.find(Kinds.HOST_CLAIM, run.key().name())
        .filter(claim -> isOwn(run, claim) && !claim.metadata().deleting());
  }

  /** Whether Metal3 found the Machine's host at this address. */
  static boolean inspected(Run<MachineSpec, MachineStatus> run, String address) {
    return claimOf(run).flatMap(Snapshot::details).stream()
        .flatMap(claim -> claim.addresses().stream())
        .anyMatch(found -> Addresses.canonical(found.address()).equals(address));
  }

  private static HostClaimSpec.Requests requests(Run<MachineSpec, MachineStatus> run) {
    Membership membership = run.spec().membership();
    MemberNotes notes = MemberNotes.of(run);
    return membership == null
        ? HostClaimSpec.Requests.NONE
        : new HostClaimSpec.Requests(notes.reimages(), notes.powerCycles(), membership.care());
  }

  static boolean isOwn(
      Run<MachineSpec, MachineStatus> run, Snapshot<HostClaimSpec, HostClaimStatus> claim) {
    return claim.metadata().ownerReferences().stream()
        .anyMatch(owner -> owner.uid().equals(run.metadata().uid()));
  }

  private static Optional<Report> request(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim,
      HostClaimStatus.Imaging imaging) {
    MachineSpec machine = run.spec();
    HostClaimSpec spec =
        new HostClaimSpec(
            machine.clusterRef(),
            machine.bareMetalHostRef(),
            machine.hostSelector(),
            imaging.image(),
            imaging.userDataSecret(),
            requests(run));
    run.request(Child.owned(Kinds.HOST_CLAIM, run.key().name(), Map.of(), spec));
    Notes notes = Notes.of(run);
    Report waiting =
        Report.waiting(
            PHASE,
            "WaitingForClaim",
            "Waiting for the inventory service to take up the HostClaim",
            "If this lasts, check that the gateway and the inventory service run.");
    if (claim.isEmpty() || !claim.get().spec().equals(spec)) {
      run.noteProgress(notes.asked());
      return Optional.of(waiting);
    }
    // A request counts as applied only once the claim is seen to be stored.
    String digest = Digests.of(spec);
    Outcome.Change change =
        notes.claimSeen() == null
            ? Outcome.Change.CREATED
            : digest.equals(notes.claimSeen()) ? Outcome.Change.UNCHANGED : Outcome.Change.UPDATED;
    account.note(Outcome.Applied.of(claimItem(run.key()), change, claim.get().metadata().uid()));
    run.noteProgress(notes.seen(digest));
    if (claim.get().ready()) {
      return Optional.empty();
    }
    if (!claim.get().observed()) {
      return Optional.of(waiting);
    }
    Condition why = claim.get().readyCondition();
    return Optional.of(
        why.reason().equals(Reasons.CHANGE_NOT_SUPPORTED)
            ? refusal(why.message())
            : Report.waiting(
                PHASE, why.reason(), why.message(), requireNonNullElse(why.advice(), "")));
  }

  private static Report refusal(String message) {
    return Report.waiting(
            BLOCKED,
            Reasons.CHANGE_NOT_SUPPORTED,
            message,
            "Revert the change, or replace the Machine. The node has not been touched.")
        .withCondition(Reasons.UP_TO_DATE, false, Reasons.CHANGE_NOT_SUPPORTED, message);
  }
}
