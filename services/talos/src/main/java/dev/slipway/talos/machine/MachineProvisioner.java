package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfig;
import dev.slipway.talos.decide.HostClaimSteps;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.decide.NetworkSteps;
import dev.slipway.talos.decide.NodeDecision;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Gets a Machine's config into a Secret, and through a HostClaim onto a host, as {@link
 * HostClaimSteps} decides.
 */
@Singleton
class MachineProvisioner {
  private static final int DIGEST_IN_NAME = 12;

  private final ManagedSecrets secrets;

  MachineProvisioner(ManagedSecrets secrets) {
    this.secrets = secrets;
  }

  /** Empty once the host is provisioned; until then, what is waited for. */
  Optional<Report> advance(MachineRun machine, NodePlanner planner) {
    Run<MachineSpec, MachineStatus, MachineProgress> run = machine.run;
    Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim =
        run.find(Kinds.HOST_CLAIM, run.key().name());
    HostClaimSteps.Stage stage = HostClaimSteps.decide(run.resource(), claim, machine.state());
    if (stage instanceof HostClaimSteps.Blocked blocked) {
      return Optional.of(blocked.report());
    }
    planner.useNetwork(NetworkSteps.answer(planner.networkQuestion(), claim));
    boolean assigned = planner.network() instanceof NetworkSteps.Assigned;
    HostClaimStatus.Imaging imaging;
    if (stage instanceof HostClaimSteps.Written done) {
      machine.keep(done.state());
      imaging = done.imaging();
      pruneEarlierConfigs(machine, claim.orElseThrow(), imaging.userDataSecret());
    } else {
      machine.keep(((HostClaimSteps.Unwritten) stage).state());
      Optional<Report> refusal = storeFirstConfig(machine, planner, claim.isEmpty());
      if (refusal.isPresent()) {
        return refusal;
      }
      imaging =
          new HostClaimStatus.Imaging(
              planner.configs().cluster().talosImage(),
              assigned
                  ? requireNonNull(machine.status().bootstrapDataSecretRef()).name()
                  : claim.map(own -> own.spec().userDataSecret()).orElse(""));
    }
    boolean written = stage instanceof HostClaimSteps.Written;
    NetworkRequest network =
        NetworkSteps.request(
            planner.networkQuestion(),
            planner.network(),
            claim,
            written,
            () -> addressesAtRest(machine, planner));
    HostClaimSpec spec =
        HostClaimSteps.claimFor(run.spec(), machine.state().member(), imaging).withNetwork(network);
    run.request(ChildResource.owned(Kinds.HOST_CLAIM, run.key().name(), Map.of(), spec));
    NodeDecision decision = HostClaimSteps.follow(claim, spec, machine.state());
    machine.keep(decision.state());
    boolean goesOn =
        written && assigned && claim.filter(own -> onlyNetworkLags(own, spec)).isPresent();
    return decision instanceof NodeDecision.Wait wait && !goesOn
        ? Optional.of(wait.report())
        : Optional.empty();
  }

  /** A node need not wait while its claim is told which addresses it has, or has given up. */
  private static boolean onlyNetworkLags(
      Snapshot<HostClaimSpec, HostClaimStatus> claim, HostClaimSpec asked) {
    return (claim.spec().network() != null
            || claim.details().map(HostClaimStatus::network).isPresent())
        && claim.readyCondition().holds()
        && claim.spec().withNetwork(null).equals(asked.withNetwork(null));
  }

  /** During a change, the node may have addresses that no stored config shows. */
  private static Optional<List<String>> addressesAtRest(MachineRun machine, NodePlanner planner) {
    if (machine.state().operation() != null) {
      return Optional.empty();
    }
    planner.load(machine.status().bootstrapDataSecretRef());
    return planner
        .running()
        .map(config -> config.addresses().stream().map(NetworkAddresses::canonical).toList());
  }

  private void pruneEarlierConfigs(
      MachineRun machine, Snapshot<HostClaimSpec, HostClaimStatus> claim, String written) {
    ObjectRef secret = new ObjectRef(written, machine.run.key().namespace());
    MachineStatus last = machine.run.resource().details().orElse(MachineStatus.NONE);
    machine.updateStatus(status -> status.withBootstrapDataSecretRef(secret));
    // Listing by label reads every Secret of the namespace, so skip it if there was only one
    // config.
    boolean onlyConfig =
        claim.metadata().generation() == 1 && secret.equals(last.bootstrapDataSecretRef());
    if (!last.infrastructureReady() && !onlyConfig) {
      secrets.prune(machine.recorder, SecretOwner.of(machine.run.metadata()), Set.of(written));
    }
  }

  /** Stores the config for the first boot. Returns why no host may be imaged with it, if so. */
  private Optional<Report> storeFirstConfig(
      MachineRun machine, NodePlanner planner, boolean checkPatches) {
    ApplyRef item = machine.state().claimItem();
    MachineConfig config;
    try {
      if (checkPatches) {
        planner.configs().checkPatches();
      }
      config = planner.wanted();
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
    SecretOwner owner = SecretOwner.of(machine.run.metadata());
    ObjectRef secret =
        owner.secret(
            "config-"
                + config.digest().substring(0, DIGEST_IN_NAME)
                + (reimages == 0 ? "" : "-" + reimages));
    boolean isNew = !secret.equals(machine.status().bootstrapDataSecretRef());
    if (isNew) {
      machine.loadOthersAddresses();
    }
    Optional<Obstacle> objection = planner.objectionToNewHost();
    if (objection.isEmpty() && isNew) {
      Set<String> taken = machine.state().othersAddresses();
      objection =
          planner
              .objectionToHostname(machine.run)
              .or(() -> NodePlanner.objectionToAddresses(new NodeConfig(config.yaml()), taken));
    }
    if (objection.isPresent()) {
      machine.recorder.notAttempted(item, Outcome.Reason.FILTERED, objection.get().message());
      return Optional.of(Report.waiting(TalosStatus.BLOCKED, objection.get()));
    }
    if (!(planner.network() instanceof NetworkSteps.Assigned)) {
      // All else is in order, so a host may be reserved. Its NICs and addresses complete the
      // config.
      return Optional.empty();
    }
    // Keep an existing Secret: it may record the config that an orphaned node has taken since.
    secrets.ensure(
        machine.recorder,
        owner,
        secret,
        MachineStatus.CONFIG_KEY,
        previous -> previous.orElseGet(() -> planner.firstConfig().yaml()));
    machine.updateStatus(status -> status.withBootstrapDataSecretRef(secret));
    return Optional.empty();
  }
}
