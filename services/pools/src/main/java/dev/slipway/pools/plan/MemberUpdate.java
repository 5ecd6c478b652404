package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.PoolMemberConfig;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The update that one member needs. It is started when the disruption budget allows.
 *
 * @param version the one that it moves to; null if it keeps its revision
 * @param config its own config afterwards
 * @param rebootsByItself the change needs a reboot, so none has to be asked for beside it
 * @param held a part of what is wanted that is not allowed
 */
record MemberUpdate(
    Disruption action,
    DesiredPool.@Nullable Version version,
    @Nullable PoolMemberConfig config,
    boolean rebootsByItself,
    Optional<HeldChange> held) {
  static MemberUpdate of(PlanDraft draft, PoolMember member, DesiredPool.Version target) {
    PoolMemberConfig wanted = draft.spec.statefulConfig().get(member.name);
    return new MemberUpdate(member.asked, null, member.config, false, Optional.empty())
        .withVersion(draft, member, target)
        .withReboot(draft, member)
        .withConfig(member, wanted)
        .checked(draft, member);
  }

  /** Whether a member's own config differs from the spec's in what the member would notice. */
  static boolean configDiffers(PoolMember member, @Nullable PoolMemberConfig wanted) {
    return !stateOf(member.config).equals(stateOf(wanted != null ? wanted : detached(member)));
  }

  static Optional<HeldChange> objectionToReimage(
      PlanDraft draft,
      PoolMember member,
      TemplateRevision revision,
      @Nullable PoolMemberConfig config) {
    PoolHost host = draft.host(member);
    HostPolicy hostPolicy = MemberMachines.hostPolicy(draft.spec, member.name, config, null);
    if (host == null) {
      return Optional.empty();
    }
    return hostPolicy
        .risk(revision.pins().talosImage())
        .or(() -> host.diskRisk(revision, hostPolicy))
        .map(risk -> "its host " + host.ref().name() + " " + risk)
        .flatMap(why -> HeldChange.ofUpdate(member, PoolReason.DISK_AT_RISK.because(why)));
  }

  private MemberUpdate withVersion(PlanDraft draft, PoolMember member, DesiredPool.Version target) {
    boolean proactive = draft.desired.proactive();
    if (member.revision.equals(target.revision().id())
        || (!proactive && member.asked == Disruption.NONE)) {
      return this;
    }
    PoolHost host = draft.host(member);
    TemplateRevision present = draft.revision(member);
    boolean sameSelector = present.selector().equals(target.revision().selector());
    boolean sameRootDisk = Objects.equals(present.rootDisk(), target.revision().rootDisk());
    if (host == null && !(sameSelector && sameRootDisk)) {
      return this; // Which host it has decides what it needs.
    }
    boolean lacksNics =
        host != null
            && !Objects.equals(present.network(), target.revision().network())
            && host.lacksNicsOf(target.revision());
    boolean unselected =
        host != null && !sameSelector && !host.suits(target.revision(), draft.desired.namespace());
    boolean moves =
        unselected
            || lacksNics
            || (host != null && !sameRootDisk && !host.admitsRootDisk(target.revision()));
    if (moves && draft.spec.recreates()) {
      String why =
          "RECREATE keeps its host, which does not match the "
              + (unselected ? "hostSelector" : lacksNics ? "hostNetwork" : "rootDisk")
              + " of MachineTemplate "
              + target.revision().template();
      return holding(HeldChange.ofUpdate(member, PoolReason.HOST_DOES_NOT_FIT.because(why)));
    }
    PoolUpdatePolicy policy = draft.spec.updatePolicy();
    Disruption needed =
        moves ? Disruption.REPLACE : draft.inputs.updateAction().apply(present, target.revision());
    if (needed.exceeds(
        member.asked.atLeast(proactive ? policy.mostDisruptiveAction() : Disruption.NONE))) {
      return proactive ? holding(tooDisruptive(member, needed, "updatePolicy")) : this;
    }
    Disruption least = needed.atLeast(proactive ? policy.minimalAction() : Disruption.NONE);
    return new MemberUpdate(
        action.atLeast(least), target, config, needed == Disruption.RESTART, held);
  }

  /**
   * Adds a restart if the Machine reports that its config needs one. The planner cannot tell that
   * for a config that is in a Secret.
   */
  private MemberUpdate withReboot(PlanDraft draft, PoolMember member) {
    MemberObservation observed = draft.observed(member);
    if (version != null
        || observed == null
        || observed.blocker() != MemberObservation.Blocker.NEEDS_REBOOT
        || draft.availability(member) == MemberAvailability.DISRUPTED
        || (member.startedAt != null
            && !draft.desired.proactive()
            && member.asked == Disruption.NONE)) {
      return this;
    }
    return Disruption.RESTART.exceeds(
            member.asked.atLeast(draft.spec.updatePolicy().mostDisruptiveAction()))
        ? holding(tooDisruptive(member, Disruption.RESTART, "updatePolicy"))
        : new MemberUpdate(action.atLeast(Disruption.RESTART), null, config, true, held);
  }

  private MemberUpdate withConfig(PoolMember member, @Nullable PoolMemberConfig wanted) {
    if (!configDiffers(member, wanted)) {
      return new MemberUpdate(
          action, version, wanted != null ? wanted : detached(member), rebootsByItself, held);
    }
    if (wanted == null) {
      boolean goes =
          action != Disruption.NONE || requireNonNull(member.config).removeStateOnDestroy();
      return goes
          ? new MemberUpdate(
              action.atLeast(Disruption.REFRESH), version, detached(member), rebootsByItself, held)
          : this;
    }
    Disruption needed = Disruption.REFRESH.atLeast(wanted.minimalAction());
    if (needed.exceeds(wanted.mostDisruptiveAction().atLeast(member.asked))) {
      return holding(tooDisruptive(member, needed, "statefulConfig." + member.name));
    }
    return new MemberUpdate(action.atLeast(needed), version, wanted, rebootsByItself, held);
  }

  /** Holds the update if it would risk a disk, or could never fit the disruption budget. */
  private MemberUpdate checked(PlanDraft draft, PoolMember member) {
    TemplateRevision revision = version == null ? draft.revision(member) : version.revision();
    Optional<HeldChange> objection =
        objectionToReimage(draft, member, revision, config)
            .or(() -> objection(draft, member).flatMap(why -> HeldChange.ofUpdate(member, why)));
    return objection.isPresent()
        ? new MemberUpdate(Disruption.NONE, null, member.config, false, objection)
        : this;
  }

  private Optional<Obstacle> objection(PlanDraft draft, PoolMember member) {
    PoolHost host = draft.host(member);
    boolean reimages = action == Disruption.REPLACE && draft.spec.recreates();
    if (reimages && host != null && version != null) {
      Optional<String> misfit = host.misfitFor(version.revision());
      if (misfit.isPresent()) {
        String why = "RECREATE keeps its host, which is one " + misfit.get();
        String advice =
            "Use an image that its host can boot, or SUBSTITUTE in a pool that is not stateful.";
        return Optional.of(PoolReason.HOST_DOES_NOT_FIT.because(why).withAdvice(advice));
      }
    }
    boolean inPlace = reimages || action == Disruption.RESTART;
    if (!inPlace || draft.budget.unavailable() != 0 || draft.availability(member).idle()) {
      return Optional.empty();
    }
    Obstacle noRoom =
        PoolReason.NO_UNAVAILABILITY.because(
            "it needs a restart, which a surge cannot make up for, and maxUnavailable comes to 0");
    String byHand = "Raise updatePolicy.maxUnavailable, or run: slipway replace machine ";
    return Optional.of(version == null ? noRoom.withAdvice(byHand + member.name) : noRoom);
  }

  private MemberUpdate holding(Optional<HeldChange> hold) {
    return new MemberUpdate(action, version, config, rebootsByItself, held.or(() -> hold));
  }

  private static Optional<HeldChange> tooDisruptive(
      PoolMember member, Disruption needed, String policy) {
    String why = "it needs " + needed + ", which is more than " + policy + ".mostDisruptiveAction";
    return HeldChange.ofUpdate(member, PoolReason.TOO_DISRUPTIVE.because(why));
  }

  /**
   * A disk cannot be taken out of its host, so one that is never to be deleted stays protected when
   * its entry goes.
   */
  private static @Nullable PoolMemberConfig detached(PoolMember member) {
    return MemberMachines.keeping(
        stateOf(member.config).disks().values().stream()
            .filter(disk -> !disk.deleteOnInstanceDeletion())
            .map(PoolMemberConfig.Disk::source));
  }

  private static PoolMemberConfig.State stateOf(@Nullable PoolMemberConfig config) {
    return config == null ? PoolMemberConfig.State.NONE : config.preservedState();
  }
}
