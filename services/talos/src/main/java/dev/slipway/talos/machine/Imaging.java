package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.Faults;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.loop.Child;
import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.Digests;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.HostClaimSpec;
import dev.slipway.model.kinds.HostClaimStatus;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.ObjectRef;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfig;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.result.Account;
import dev.slipway.talos.result.Reasons;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gets a Machine's config into a Secret, and through a HostClaim onto a host. */
@Singleton
class Imaging {
  private static final String PHASE = "Provisioning";
  private static final String BLOCKED = "Blocked";
  private static final int DIGEST_IN_NAME = 12;

  private final OwnSecrets secrets;
  private final ManagementCluster management;

  Imaging(OwnSecrets secrets, ManagementCluster management) {
    this.secrets = secrets;
    this.management = management;
  }

  static ApplyRef claimItem(ResourceKey machine) {
    return ApplyRef.of(Kinds.HOST_CLAIM.name(), "slipway.dev", machine.namespace(), machine.name());
  }

  /** Empty once the host is provisioned as the specs ask; until then, what is waited for. */
  Optional<Report> advance(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      Findings findings,
      MachineConfigs configs) {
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
    if (claim.isEmpty()) {
      Optional<Report> objection = objectionToNewClaim(run, findings);
      if (objection.isPresent()) {
        return objection;
      }
    }
    Optional<HostClaimStatus> held = claim.flatMap(Snapshot::details);
    held.ifPresent(findings::sawClaim);

    MachineConfig config;
    try {
      if (claim.isEmpty()) {
        configs.checkPatches();
      }
      config =
          configs.render(run.spec(), from -> management.secretValue(run.key().namespace(), from));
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

    // The name follows the content, so a host's own record of its user data tells which config it
    // has.
    Owner owner = Owner.of(run.metadata());
    ObjectRef secret = owner.secret("config-" + config.digest().substring(0, DIGEST_IN_NAME));
    HostClaimStatus.Imaging wanted =
        new HostClaimStatus.Imaging(configs.cluster().talosImage(), secret.name());
    boolean provisioned = held.filter(HostClaimStatus::provisioned).isPresent();
    if (provisioned && !wanted.equals(held.get().imaging())) {
      return Optional.of(refuse(run, account, changeBetween(held.get().imaging(), wanted)));
    }
    secrets.ensure(account, owner, secret, "userData", previous -> config.yaml());
    findings.storedConfig(secret);
    if (provisioned
        && run.resource().details().filter(MachineStatus::infrastructureReady).isEmpty()) {
      secrets.prune(account, owner, Set.of(secret.name()));
    }
    return request(run, account, claim, wanted);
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
            imaging.userDataSecret());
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
    if (claim.get().status().observedGeneration() != claim.get().metadata().generation()) {
      return Optional.of(waiting);
    }
    Condition why = claim.get().readyCondition();
    return Optional.of(
        why.reason().equals(Reasons.CHANGE_NOT_SUPPORTED)
            ? refusal(why.message())
            : Report.waiting(
                PHASE, why.reason(), why.message(), requireNonNullElse(why.advice(), "")));
  }

  private static Optional<Report> objectionToNewClaim(
      Run<MachineSpec, MachineStatus> run, Findings findings) {
    if (findings.status(false).hostRef() != null) {
      return Optional.of(
          Report.waiting(
              BLOCKED,
              "ClaimLost",
              "The HostClaim that held this Machine's host is gone",
              "Delete the Machine and apply it again. A Machine never takes a second host."));
    }
    // A joining node evicts the etcd member that has its hostname.
    Comparator<Snapshot<MachineSpec, MachineStatus>> oldestFirst =
        Comparator.comparing(
                (Snapshot<MachineSpec, MachineStatus> machine) ->
                    machine.metadata().creationTimestamp())
            .thenComparing(Snapshot::name);
    String hostname = Findings.hostnameOf(run.key().name());
    return run.inCluster(Kinds.MACHINE, run.spec().clusterRef()).stream()
        .filter(other -> Findings.hostnameOf(other.name()).equals(hostname))
        .min(oldestFirst)
        .filter(first -> !first.key().equals(run.key()))
        .map(
            first ->
                Report.waiting(
                    BLOCKED,
                    "HostnameTaken",
                    "Machine " + first.name() + " has the same hostname, " + hostname,
                    "Give this Machine a name that differs before its first dot."));
  }

  private static String changeBetween(
      HostClaimStatus.@Nullable Imaging written, HostClaimStatus.Imaging wanted) {
    List<String> changed = new ArrayList<>();
    if (written == null || !written.image().equals(wanted.image())) {
      changed.add("talosImage");
    }
    if (written == null || !written.userDataSecret().equals(wanted.userDataSecret())) {
      changed.add("config (patches, data, versions, endpoint or network)");
    }
    return "The host was provisioned with another "
        + String.join(" and ", changed)
        + ", and changing a provisioned node is not implemented yet";
  }

  private static Report refuse(
      Run<MachineSpec, MachineStatus> run, Account account, String message) {
    account.note(Outcome.NotAttempted.of(claimItem(run.key()), Outcome.Reason.FILTERED, message));
    return refusal(message);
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
