package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfig;
import dev.slipway.talos.decide.Decision;
import dev.slipway.talos.decide.Notes;
import dev.slipway.talos.decide.Provisioning;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Gets a Machine's config into a Secret, and through a HostClaim onto a host, as {@link
 * Provisioning} decides.
 */
@Singleton
class Imaging {
  private static final int DIGEST_IN_NAME = 12;

  private final OwnSecrets secrets;

  Imaging(OwnSecrets secrets) {
    this.secrets = secrets;
  }

  /** Empty once the host is provisioned; until then, what is waited for. */
  Optional<Report> advance(MachineRun machine, Plans plans) {
    Run<MachineSpec, MachineStatus, Notes> run = machine.run;
    Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim =
        run.find(Kinds.HOST_CLAIM, run.key().name());
    Provisioning.Stage stage = Provisioning.decide(run.resource(), claim, machine.state());
    if (stage instanceof Provisioning.Blocked blocked) {
      return Optional.of(blocked.report());
    }
    HostClaimStatus.Imaging imaging;
    if (stage instanceof Provisioning.Written written) {
      machine.keep(written.state());
      imaging = written.imaging();
      pruneEarlierConfigs(machine, claim.orElseThrow(), imaging.userDataSecret());
    } else {
      machine.keep(((Provisioning.Unwritten) stage).state());
      Optional<Report> refusal = storeFirstConfig(machine, plans, claim.isEmpty());
      if (refusal.isPresent()) {
        return refusal;
      }
      imaging =
          new HostClaimStatus.Imaging(
              plans.configs().cluster().talosImage(),
              requireNonNull(machine.status().bootstrapDataSecretRef()).name());
    }
    HostClaimSpec spec = Provisioning.claimFor(run.spec(), machine.state().member(), imaging);
    run.request(ChildResource.owned(Kinds.HOST_CLAIM, run.key().name(), Map.of(), spec));
    Decision decision = Provisioning.follow(claim, spec, machine.state());
    machine.keep(decision.state());
    return decision instanceof Decision.Wait wait ? Optional.of(wait.report()) : Optional.empty();
  }

  private void pruneEarlierConfigs(
      MachineRun machine, Snapshot<HostClaimSpec, HostClaimStatus> claim, String written) {
    ObjectRef secret = new ObjectRef(written, machine.run.key().namespace());
    MachineStatus last = machine.run.resource().details().orElse(MachineStatus.NONE);
    machine.updateStatus(status -> status.withBootstrapDataSecretRef(secret));
    // A search by label reads every Secret of the namespace, so it needs a sign of another config.
    boolean onlyConfig =
        claim.metadata().generation() == 1 && secret.equals(last.bootstrapDataSecretRef());
    if (!last.infrastructureReady() && !onlyConfig) {
      secrets.prune(machine.recorder, Owner.of(machine.run.metadata()), Set.of(written));
    }
  }

  /** Empty unless no host may be imaged with it. */
  private Optional<Report> storeFirstConfig(MachineRun machine, Plans plans, boolean checkPatches) {
    ApplyRef item = machine.state().claimItem();
    MachineConfig config;
    try {
      if (checkPatches) {
        plans.configs().checkPatches();
      }
      config = plans.wanted();
    } catch (InvalidConfig e) {
      machine.recorder.notAttempted(
          item, Outcome.Reason.DEPENDENCY_FAILED, ErrorMessages.describe(e));
      return Optional.of(
          Report.waiting(
                  TalosStatus.BLOCKED,
                  MachineReason.CONFIG_INVALID.because(ErrorMessages.describe(e)))
              .recheckAfter(Duration.ofSeconds(5)));
    }
    // Each first config has a name of its own, so Metal3 never reads one that is changing.
    int reimages = machine.state().member().reimages();
    Owner owner = Owner.of(machine.run.metadata());
    ObjectRef secret =
        owner.secret(
            "config-"
                + config.digest().substring(0, DIGEST_IN_NAME)
                + (reimages == 0 ? "" : "-" + reimages));
    boolean isNew = !secret.equals(machine.status().bootstrapDataSecretRef());
    if (isNew) {
      machine.noteOthersAddresses();
    }
    Optional<Obstacle> objection =
        plans
            .objectionToNewHost()
            .or(
                () ->
                    isNew
                        ? plans
                            .objectionToHostname(machine.run)
                            .or(
                                () ->
                                    Plans.objectionToAddresses(
                                        new NodeConfig(config.yaml()),
                                        machine.state().othersAddresses()))
                        : Optional.empty());
    if (objection.isPresent()) {
      machine.recorder.notAttempted(item, Outcome.Reason.FILTERED, objection.get().message());
      return Optional.of(Report.waiting(TalosStatus.BLOCKED, objection.get()));
    }
    // One that is there already may be an orphaned node's record of what it took since.
    secrets.ensure(
        machine.recorder,
        owner,
        secret,
        MachineStatus.CONFIG_KEY,
        previous -> previous.orElseGet(() -> plans.firstConfig().yaml()));
    machine.updateStatus(status -> status.withBootstrapDataSecretRef(secret));
    return Optional.empty();
  }
}
