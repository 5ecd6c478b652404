package dev.slipway.pools.plan;

import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Heals failing members: a reboot, then a new image, then another host. */
final class Healing {
  /** How long a member may be down over orders that are not done, such as its first imaging. */
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  /** How long a server may take from power-on until Talos answers. */
  private static final Duration LONGEST_BOOT = Duration.ofMinutes(30);

  // Members that fail for one cause are not all seen to fail at the same instant.
  private static final int LEAST_CONFIRMATION_SEC = 5;
  private static final int MOST_CONFIRMATION_SEC = 60;

  /** Each move erases a host, and when several have failed, the hosts are not the cause. */
  private static final int MOST_HOSTS_GIVEN_UP = 2;

  private static final int USUAL_MOST_UNHEALTHY = 5;

  private Healing() {}

  static void apply(Draft draft, Assignment assignment) {
    draft.staying().forEach(member -> withdrawIfRecovered(draft, member));
    MachinePoolSpec.AutoHealing policy = draft.goal.spec().autoHealing();
    if (policy == null) {
      return;
    }
    Optional<Hold> outage = outage(draft);
    for (Member member : draft.staying()) {
      if (isDue(draft, member, policy)) {
        outage
            .or(() -> heal(draft, member, assignment))
            .ifPresent(hold -> draft.hold(member, hold));
      }
    }
  }

  /**
   * A wipe may wait long, as for an approval. It must not hit a member that is well again by then.
   */
  private static void withdrawIfRecovered(Draft draft, Member member) {
    Sight sight = draft.sight(member);
    if (member.remedy == Member.Remedy.REIMAGE
        && member.startedAt == null
        && sight != null
        && sight.hasRecovered()) {
      member.reimagesWithdrawn = member.orders.reimages();
      member.remedy = Member.Remedy.REBOOT;
    }
  }

  /** Why the failures that are seen are not to be taken for the members' own, if so. */
  static Optional<Hold> outage(Draft draft) {
    if (!draft.world.clusterReachable()) {
      return Optional.of(
          new Hold(
              Hold.Topic.HEALING,
              "ClusterUnreachable",
              "No member is healed while the Kubernetes API cannot be reached",
              "Check the network. See: slipway describe cluster "
                  + draft.goal.spec().clusterRef()));
    }
    long failing =
        draft.members().stream()
            .filter(member -> !member.leaving() && hasFailed(draft, member))
            .count();
    int limit =
        Optional.ofNullable(draft.goal.spec().autoHealing())
            .map(MachinePoolSpec.AutoHealing::maxUnhealthy)
            .map(most -> most.roundedUp(draft.goal.size()))
            .orElse(Math.max(1, Math.min(USUAL_MOST_UNHEALTHY, draft.goal.size() / 10)));
    return failing <= limit
        ? Optional.empty()
        : Optional.of(
            new Hold(
                Hold.Topic.HEALING,
                "TooManyUnhealthy",
                "%s members fail at once, and with more than %s none is healed"
                    .formatted(failing, limit),
                "Check the power and network that they share, and the health check. Then `slipway replace` those that stay down, or raise autoHealing.maxUnhealthy."));
  }

  /**
   * One that is down over an update, its first imaging or the boot after those has not failed,
   * until that lasts.
   */
  private static boolean hasFailed(Draft draft, Member member) {
    boolean booting =
        member.remedy == Member.Remedy.NONE
            && member.startedAt != null
            && draft.now.isBefore(bootEnds(draft, member, member.startedAt));
    return member.failingSince != null
        && !booting
        && (draft.fitness(member) != Fitness.TAKEN
            || member.remedy != Member.Remedy.NONE
            || hasFaultyHost(draft, member)
            || !draft.now.isBefore(member.failingSince.plus(PATIENCE)));
  }

  private static boolean isDue(Draft draft, Member member, MachinePoolSpec.AutoHealing policy) {
    Sight sight = draft.sight(member);
    Instant since = member.failingSince;
    if (since == null
        || sight == null
        || sight.host() == null
        || sight.host().inMetal3sHands()
        || sight.obstacle() == Sight.Obstacle.NO_CNI) {
      return false;
    }
    int delay = policy.initialDelaySec();
    Instant confirmed =
        since.plusSeconds(Math.max(LEAST_CONFIRMATION_SEC, Math.min(MOST_CONFIRMATION_SEC, delay)));
    Instant graceEnds;
    if (member.startedAt != null) {
      graceEnds = bootEnds(draft, member, member.startedAt).plusSeconds(delay);
    } else if (!member.ordered.takesDown() || hasFaultyHost(draft, member)) {
      graceEnds = member.orderedAt.plusSeconds(delay);
    } else {
      graceEnds = later(member.orderedAt, since).plus(PATIENCE).plusSeconds(delay);
    }
    return draft.reached(later(confirmed, graceEnds));
  }

  /**
   * When Talos first answered, or when it should have. A host that Metal3 cannot control is not
   * booting.
   */
  private static Instant bootEnds(Draft draft, Member member, Instant startedAt) {
    Instant latest = hasFaultyHost(draft, member) ? startedAt : startedAt.plus(LONGEST_BOOT);
    return member.bootedAt != null && member.bootedAt.isBefore(latest) ? member.bootedAt : latest;
  }

  /**
   * An error while a host is imaged may be the image's, and the inventory service deals with it.
   */
  private static boolean hasFaultyHost(Draft draft, Member member) {
    Host host = draft.host(member);
    return host != null
        && host.faulty()
        && (member.startedAt != null || member.ordered != Disruption.REPLACE);
  }

  private static Optional<Hold> heal(Draft draft, Member member, Assignment assignment) {
    // Metal3 can neither reboot nor image a host that it cannot control.
    boolean controllable = !hasFaultyHost(draft, member);
    if (controllable && member.remedy == Member.Remedy.NONE) {
      member.remedy = Member.Remedy.REBOOT;
      draft.order(
          member, member.orders.withRestarts(member.orders.restarts() + 1), Disruption.RESTART);
      return Optional.empty();
    }
    Revision revision = draft.revision(member);
    if (!draft.proven(revision)) {
      return hold(
          "TemplateNeverHealthy",
          member,
          "no member has been healthy with MachineTemplate "
              + revision.template()
              + " and the present config",
          "Check the template and the health check. If the host is at fault: slipway replace machine "
              + member.name);
    }
    if (controllable && member.remedy == Member.Remedy.REBOOT) {
      return Update.objectionToReimage(draft, member, revision, member.config)
          .or(
              () -> {
                member.remedy = Member.Remedy.REIMAGE;
                draft.order(
                    member,
                    member.orders.withReimages(member.orders.reimages() + 1),
                    Disruption.REPLACE);
                return Optional.empty();
              });
    }
    return move(draft, member, assignment.of(member).orElse(draft.goal.defaultVersion()));
  }

  private static Optional<Hold> move(Draft draft, Member member, Goal.Version version) {
    if (!Machines.care(draft.goal.spec(), member).disks().isEmpty()
        || draft.goal.spec().stateful()) {
      return hold(
          "StatefulHostFailed",
          member,
          "a stateful member keeps its host",
          "Mend the host. See: slipway describe machine " + member.name);
    }
    if (member.hostsGivenUp >= MOST_HOSTS_GIVEN_UP) {
      return hold(
          "HealingGaveUp",
          member,
          "it is the third host to fail in this place",
          "Find the cause, then: slipway replace machine " + member.name);
    }
    if (draft.room() < 0) {
      return Optional.empty(); // The pool has just shrunk, and Machines are on their way out.
    }
    Optional<String> zone = draft.placement.takeInPlaceOf(member.zone, version.revision());
    if (zone.isEmpty()) {
      return hold(
          "NoSpareHost",
          member,
          draft.placement.whatIsMissingInPlaceOf(member.zone, version.revision()),
          "Mend its host, or add one. See: slipway get hosts");
    }
    draft.abandon(member, version, zone.get());
    return Optional.empty();
  }

  private static Optional<Hold> hold(String reason, Member member, String why, String advice) {
    return Optional.of(
        new Hold(
            Hold.Topic.HEALING,
            reason,
            "Member " + member.name + " fails, and is healed no further: " + why,
            advice));
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }
}
