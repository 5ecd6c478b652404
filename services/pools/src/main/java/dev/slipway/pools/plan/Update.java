package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.PoolMemberConfig;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one member is to undergo, whenever there is room for it.
 *
 * @param version the one that it moves to; null if it keeps its revision
 * @param config its own config afterwards
 * @param rebootsByItself the change needs a reboot, so none has to be asked for beside it
 * @param held a part of what is wanted that is not allowed
 */
record Update(
    Disruption action,
    Goal.@Nullable Version version,
    @Nullable PoolMemberConfig config,
    boolean rebootsByItself,
    Optional<Hold> held) {
  static Update of(Draft draft, Member member, Goal.Version target) {
    PoolMemberConfig wanted = draft.goal.spec().statefulConfig().get(member.name);
    return new Update(member.asked, null, member.config, false, Optional.empty())
        .withVersion(draft, member, target)
        .withReboot(draft, member)
        .withConfig(member, wanted)
        .checked(draft, member);
  }

  /** Whether a member's own config differs from the spec's in what the member would notice. */
  static boolean configDiffers(Member member, @Nullable PoolMemberConfig wanted) {
    return !stateOf(member.config).equals(stateOf(wanted != null ? wanted : detached(member)));
  }

  static Optional<Hold> objectionToReimage(
      Draft draft, Member member, Revision revision, @Nullable PoolMemberConfig config) {
    Host host = draft.host(member);
    HostPolicy care = Machines.care(draft.goal.spec(), member.name, config, null);
    if (host == null) {
      return Optional.empty();
    }
    return care.risk(revision.pins().talosImage())
        .or(() -> care.risk(host.status().disks()))
        .flatMap(
            risk ->
                hold(
                    "DiskAtRisk",
                    member,
                    "its host " + host.ref().name() + " " + risk,
                    "Mend statefulDisks or statefulConfig, the image, or the host's rootDeviceHints."));
  }

  private Update withVersion(Draft draft, Member member, Goal.Version target) {
    boolean proactive = draft.goal.proactive();
    if (member.revision.equals(target.revision().id())
        || (!proactive && member.asked == Disruption.NONE)) {
      return this;
    }
    Host host = draft.host(member);
    Revision present = draft.revision(member);
    boolean sameSelector = present.selector().equals(target.revision().selector());
    if (host == null && !sameSelector) {
      return this; // Which host it has decides what it needs.
    }
    boolean moves =
        host != null && !sameSelector && !host.suits(target.revision(), draft.goal.namespace());
    if (moves && draft.goal.spec().recreates()) {
      return holding(
          hold(
              "HostDoesNotFit",
              member,
              "RECREATE keeps its host, which does not match the hostSelector of MachineTemplate "
                  + target.revision().template(),
              "Use a template that its host matches, or SUBSTITUTE in a pool that is not stateful."));
    }
    PoolUpdatePolicy policy = draft.goal.spec().updatePolicy();
    Disruption needed =
        moves ? Disruption.REPLACE : draft.world.gap().apply(present, target.revision());
    if (needed.exceeds(
        member.asked.atLeast(proactive ? policy.mostDisruptiveAction() : Disruption.NONE))) {
      return proactive ? holding(tooDisruptive(member, needed, "updatePolicy")) : this;
    }
    Disruption least = needed.atLeast(proactive ? policy.minimalAction() : Disruption.NONE);
    return new Update(action.atLeast(least), target, config, needed == Disruption.RESTART, held);
  }

  /**
   * The node has the last word on what needs a reboot, and has said that its refresh does, or a
   * change of a config in a Secret.
   */
  private Update withReboot(Draft draft, Member member) {
    Sight sight = draft.sight(member);
    if (version != null
        || sight == null
        || sight.obstacle() != Sight.Obstacle.NEEDS_REBOOT
        || draft.fitness(member) == Fitness.TAKEN
        || (member.startedAt != null
            && !draft.goal.proactive()
            && member.asked == Disruption.NONE)) {
      return this;
    }
    return Disruption.RESTART.exceeds(
            member.asked.atLeast(draft.goal.spec().updatePolicy().mostDisruptiveAction()))
        ? holding(tooDisruptive(member, Disruption.RESTART, "updatePolicy"))
        : new Update(action.atLeast(Disruption.RESTART), null, config, true, held);
  }

  private Update withConfig(Member member, @Nullable PoolMemberConfig wanted) {
    if (!configDiffers(member, wanted)) {
      return new Update(
          action, version, wanted != null ? wanted : detached(member), rebootsByItself, held);
    }
    if (wanted == null) {
      boolean goes =
          action != Disruption.NONE || requireNonNull(member.config).removeStateOnDestroy();
      return goes
          ? new Update(
              action.atLeast(Disruption.REFRESH), version, detached(member), rebootsByItself, held)
          : this;
    }
    Disruption needed = Disruption.REFRESH.atLeast(wanted.minimalAction());
    if (needed.exceeds(wanted.mostDisruptiveAction().atLeast(member.asked))) {
      return holding(tooDisruptive(member, needed, "statefulConfig." + member.name));
    }
    return new Update(action.atLeast(needed), version, wanted, rebootsByItself, held);
  }

  /** Drops what the member's disks, or the allowance at any time, rule out. */
  private Update checked(Draft draft, Member member) {
    Optional<Hold> objection =
        objectionToReimage(
            draft, member, version == null ? draft.revision(member) : version.revision(), config);
    Host host = draft.host(member);
    if (objection.isEmpty()
        && host != null
        && version != null
        && action == Disruption.REPLACE
        && draft.goal.spec().recreates()) {
      objection =
          host.misfitFor(version.revision())
              .flatMap(
                  misfit ->
                      hold(
                          "HostDoesNotFit",
                          member,
                          "RECREATE keeps its host, which is one " + misfit,
                          "Use an image that its host can boot, or SUBSTITUTE in a pool that is not stateful."));
    }
    boolean inPlace =
        action == Disruption.RESTART
            || (action == Disruption.REPLACE && draft.goal.spec().recreates());

    if (objection.isEmpty()
        && inPlace
        && draft.allowance.unavailable() == 0
        && !draft.fitness(member).idle()) {
      objection =
          hold(
              "NoUnavailability",
              member,
              "it needs a restart, which a surge cannot make up for, and maxUnavailable comes to 0",
              "Raise updatePolicy.maxUnavailable, or "
                  + (version == null
                      ? "run: slipway replace machine " + member.name
                      : "set minimalAction to REPLACE."));
    }
    return objection.isPresent()
        ? new Update(Disruption.NONE, null, member.config, false, objection)
        : this;
  }

  private Update holding(Optional<Hold> hold) {
    return new Update(action, version, config, rebootsByItself, held.or(() -> hold));
  }

  private static Optional<Hold> tooDisruptive(Member member, Disruption needed, String policy) {
    return hold(
        "TooDisruptive",
        member,
        "it needs " + needed + ", which is more than " + policy + ".mostDisruptiveAction",
        "Raise that, or revert the change.");
  }

  static Optional<Hold> hold(String reason, Member member, String why, String advice) {
    return Optional.of(
        new Hold(
            Hold.Topic.UPDATE,
            reason,
            "Member " + member.name + " is not updated: " + why,
            advice));
  }

  /**
   * A disk cannot be taken out of its host, so one that is never to be deleted stays protected when
   * its entry goes.
   */
  private static @Nullable PoolMemberConfig detached(Member member) {
    return Machines.keeping(
        stateOf(member.config).disks().values().stream()
            .filter(disk -> !disk.deleteOnInstanceDeletion())
            .map(PoolMemberConfig.Disk::source));
  }

  private static PoolMemberConfig.State stateOf(@Nullable PoolMemberConfig config) {
    return config == null ? PoolMemberConfig.State.NONE : config.preservedState();
  }
}
