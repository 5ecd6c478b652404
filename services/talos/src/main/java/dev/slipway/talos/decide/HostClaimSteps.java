package dev.slipway.talos.decide;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Digests;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.talos.decide.NodeDecision.Done;
import dev.slipway.talos.decide.NodeDecision.Wait;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import java.util.List;
import java.util.Optional;

/** Decides a Machine's HostClaim spec, and reads the claim's progress. */
public final class HostClaimSteps {

  /** How far the host is. */
  public sealed interface Stage {}

  public record Blocked(Report report) implements Stage {}

  /** The host has its image, and changes reach it through its Talos API. */
  public record Written(MachineState state, HostClaimStatus.Imaging imaging) implements Stage {}

  /** The host is to be imaged, with the config that the specs ask for now. */
  public record Unwritten(MachineState state) implements Stage {}

  private HostClaimSteps() {}

  public static Stage decide(
      Snapshot<MachineSpec, MachineStatus> machine,
      Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim,
      MachineState last) {
    if (claim
        .filter(present -> !isOwn(machine, present) || present.metadata().deleting())
        .isPresent()) {
      return new Blocked(
          Report.waiting(
              Status.PENDING,
              MachineReason.CLAIM_NOT_USABLE.because(
                  "The HostClaim of this name is being deleted, or belongs to an earlier Machine",
                  machine.name())));
    }
    if (claim.isEmpty() && last.status().hostRef() != null) {
      return new Blocked(
          Report.waiting(
              TalosStatus.BLOCKED,
              MachineReason.CLAIM_LOST.because(
                  "The HostClaim that held this Machine's host is gone")));
    }
    Optional<HostClaimStatus> held = claim.flatMap(Snapshot::details);
    // If the status topic has lost the claim's status, do not conclude that the host has no image.
    if (claim.isPresent() && held.isEmpty() && last.status().infrastructureReady()) {
      return new Blocked(
          Report.waiting(
              TalosStatus.PROVISIONING,
              MachineReason.WAITING_FOR_CLAIM.because(
                  "Waiting for the inventory service to report on the host again")));
    }
    MachineState state = held.map(last::sawClaim).orElse(last);
    PoolMembership membership = machine.spec().membership();
    if (membership != null && claim.isPresent()) {
      HostClaimSpec.Requests stored = claim.get().spec().requests();
      // After a restore, only the host may know of an imaging since the backup.
      int asked = Math.max(stored.reimages(), held.map(HostClaimStatus::reimages).orElse(0));
      state =
          state
              .withMember(state.member().asking(asked, stored.powerCycles()))
              .withStanding(state.standing().withCare(claim.get().spec().care()));
    }
    int reimages = state.member().reimages();
    Optional<HostClaimStatus.Imaging> written =
        held.filter(status -> status.provisioned() && status.reimages() >= reimages)
            .map(HostClaimStatus::imaging);
    if (written.isPresent()) {
      return new Written(state, written.get());
    }
    return new Unwritten(membership == null ? state : awaitingImage(state, membership));
  }

  public static boolean isOwn(
      Snapshot<MachineSpec, MachineStatus> machine,
      Snapshot<HostClaimSpec, HostClaimStatus> claim) {
    return claim.metadata().ownerReferences().stream()
        .anyMatch(owner -> owner.uid().equals(machine.metadata().uid()));
  }

  public static HostClaimSpec claimFor(
      MachineSpec machine, PoolMemberProgress progress, HostClaimStatus.Imaging imaging) {
    PoolMembership membership = machine.membership();
    return new HostClaimSpec(
        machine.clusterRef(),
        machine.bareMetalHostRef(),
        machine.hostSelector(),
        machine.rootDisk(),
        imaging.image(),
        imaging.userDataSecret(),
        membership == null
            ? HostClaimSpec.Requests.NONE
            : new HostClaimSpec.Requests(
                progress.reimages(), progress.powerCycles(), membership.care()),
        null);
  }

  /** Done once the claim is stored as it was asked for, and its host is provisioned. */
  public static NodeDecision follow(
      Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim,
      HostClaimSpec asked,
      MachineState last) {
    MachineProgress progress = last.progress().withClaimAsked(true);
    Report waiting =
        Report.waiting(
            TalosStatus.PROVISIONING,
            MachineReason.WAITING_FOR_CLAIM
                .because("Waiting for the inventory service to take up the HostClaim")
                .withAdvice(
                    "If this lasts, check that the gateway and the inventory service run."));
    if (claim.isEmpty() || !claim.get().spec().equals(asked)) {
      return new Wait(last.withProgress(progress), waiting);
    }
    // A request counts as applied only once the claim is seen to be stored.
    String digest = Digests.of(asked);
    Outcome.Change change =
        progress.claimSeen() == null
            ? Outcome.Change.CREATED
            : digest.equals(progress.claimSeen())
                ? Outcome.Change.UNCHANGED
                : Outcome.Change.UPDATED;
    MachineState state =
        last.withProgress(progress.withClaimSeen(digest))
            .withOutcome(
                Outcome.Applied.of(last.claimItem(), change, claim.get().metadata().uid()));
    if (claim.get().ready()) {
      return new Done(state);
    }
    if (!claim.get().observed()) {
      return new Wait(state, waiting);
    }
    boolean failed = List.of(Status.FAILED, "Lost").contains(claim.get().status().phase());
    Obstacle why = Obstacle.of(claim.get().readyCondition());
    return new Wait(
        state,
        why.is(MachineReason.CHANGE_NOT_SUPPORTED)
            ? TalosStatus.outOfDate(
                Report.waiting(
                    TalosStatus.BLOCKED, MachineReason.CHANGE_NOT_SUPPORTED.because(why.message())))
            : Report.waiting(failed ? Status.FAILED : TalosStatus.PROVISIONING, why));
  }

  /**
   * The host has no image, so there is nothing to drain, and its first boot counts for all
   * restarts.
   */
  private static MachineState awaitingImage(MachineState state, PoolMembership membership) {
    PoolMembership.Orders orders = membership.orders();
    int reimages = membership.wantsReimage(state.member().reimages()) ? orders.reimages() : 0;
    MachineStatus blank =
        state
            .status()
            .with()
            .infrastructureReady(false)
            .nodeName(null)
            .talosAddress(null)
            .talosVersion(null)
            .kubeletVersion(null)
            .extensions(false)
            .build();
    return state
        .withStatus(blank)
        .withMember(state.member().asking(reimages, 0))
        .withOrdersDone(state.standing().done().withRestarts(orders.restarts()))
        .sawTargetPools(List.of(), true);
  }
}
