package dev.slipway.pools.plan;

import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Heals failing members: a reboot, then a new image, then another host. */
final class MemberHealing {
  /** How long a member may be down for an unfinished update or its first imaging. */
  private static final Duration UPDATE_TIMEOUT = Duration.ofMinutes(30);

  /** How long a server may take from power-on until Talos answers. */
  private static final Duration LONGEST_BOOT = Duration.ofMinutes(30);

  // Members that fail for one cause are not all seen to fail at the same instant.
  private static final int LEAST_CONFIRMATION_SEC = 5;
  private static final int MOST_CONFIRMATION_SEC = 60;

  /** Each move erases a host, and when several have failed, the hosts are not the cause. */
  private static final int MOST_HOSTS_GIVEN_UP = 2;

  private static final int USUAL_MOST_UNHEALTHY = 5;

  private MemberHealing() {}

  static void apply(PlanDraft draft, VersionAssignment assignment) {
    draft.staying().forEach(member -> withdrawIfRecovered(draft, member));
    MachinePoolSpec.AutoHealing policy = draft.spec.autoHealing();
    if (policy == null) {
      return;
    }
    Optional<HeldChange> outage = outage(draft);
    for (PoolMember member : draft.staying()) {
      if (isDue(draft, member, policy)) {
        outage
            .or(() -> heal(draft, member, assignment))
            .ifPresent(hold -> draft.hold(member, hold));
      }
    }
  }

  /** A reimage may wait long for approval, and must not hit a member that has recovered. */
  private static void withdrawIfRecovered(PlanDraft draft, PoolMember member) {
    MemberObservation observed = draft.observed(member);
    if (member.remedy == PoolMember.Remedy.REIMAGE
        && member.startedAt == null
        && observed != null
        && observed.hasRecovered()) {
      member.reimagesWithdrawn = member.orders.reimages();
      member.remedy = PoolMember.Remedy.REBOOT;
    }
  }

  /** Holds healing if the failures look like an outage, and not like faults of single members. */
  static Optional<HeldChange> outage(PlanDraft draft) {
    if (!draft.inputs.clusterReachable()) {
      return HeldChange.ofHealing(
          PoolReason.CLUSTER_UNREACHABLE.because(
              "No member is healed while the Kubernetes API cannot be reached",
              draft.spec.clusterRef()));
    }
    long failing =
        draft.members().stream()
            .filter(member -> !member.leaving() && hasFailed(draft, member))
            .count();
    int limit =
        Optional.ofNullable(draft.spec.autoHealing())
            .map(MachinePoolSpec.AutoHealing::maxUnhealthy)
            .map(most -> most.roundedUp(draft.desired.size()))
            .orElse(Math.max(1, Math.min(USUAL_MOST_UNHEALTHY, draft.desired.size() / 10)));
    String message =
        "%s members fail at once, and with more than %s none is healed".formatted(failing, limit);
    return failing <= limit
        ? Optional.empty()
        : HeldChange.ofHealing(PoolReason.TOO_MANY_UNHEALTHY.because(message));
  }

  /** One that is down for an update, imaging or a boot has failed only if that takes too long. */
  private static boolean hasFailed(PlanDraft draft, PoolMember member) {
    boolean booting =
        member.remedy == PoolMember.Remedy.NONE
            && member.startedAt != null
            && draft.now.isBefore(bootEnds(draft, member, member.startedAt));
    return member.failingSince != null
        && !booting
        && (draft.availability(member) != MemberAvailability.DISRUPTED
            || member.remedy != PoolMember.Remedy.NONE
            || hasFaultyHost(draft, member)
            || !draft.now.isBefore(member.failingSince.plus(UPDATE_TIMEOUT)));
  }

  private static boolean isDue(
      PlanDraft draft, PoolMember member, MachinePoolSpec.AutoHealing policy) {
    MemberObservation observed = draft.observed(member);
    Instant since = member.failingSince;
    if (since == null
        || observed == null
        || observed.host() == null
        || observed.host().inMetal3sHands()
        || observed.blocker() == MemberObservation.Blocker.NO_NETWORK
        || observed.blocker() == MemberObservation.Blocker.NO_CNI) {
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
      graceEnds = later(member.orderedAt, since).plus(UPDATE_TIMEOUT).plusSeconds(delay);
    }
    return draft.reached(later(confirmed, graceEnds));
  }

  /**
   * When Talos first answered, or when it should have. A host that Metal3 cannot control is not
   * booting.
   */
  private static Instant bootEnds(PlanDraft draft, PoolMember member, Instant startedAt) {
    Instant latest = hasFaultyHost(draft, member) ? startedAt : startedAt.plus(LONGEST_BOOT);
    return member.bootedAt != null && member.bootedAt.isBefore(latest) ? member.bootedAt : latest;
  }

  /** An error during imaging may be the image's, and the inventory service deals with it. */
  private static boolean hasFaultyHost(PlanDraft draft, PoolMember member) {
    PoolHost host = draft.host(member);
    return host != null
        && host.faulty()
        && (member.startedAt != null || member.ordered != Disruption.REPLACE);
  }

  private static Optional<HeldChange> heal(
      PlanDraft draft, PoolMember member, VersionAssignment assignment) {
    // Metal3 can neither reboot nor image a host that it cannot control.
    boolean controllable = !hasFaultyHost(draft, member);
    if (controllable && member.remedy == PoolMember.Remedy.NONE) {
      member.remedy = PoolMember.Remedy.REBOOT;
      draft.order(
          member, member.orders.withRestarts(member.orders.restarts() + 1), Disruption.RESTART);
      return Optional.empty();
    }
    TemplateRevision revision = draft.revision(member);
    if (!draft.proven(revision)) {
      return hold(
          PoolReason.TEMPLATE_NEVER_HEALTHY,
          member,
          "no member has been healthy with MachineTemplate %s and the present config"
              .formatted(revision.template()));
    }
    if (controllable && member.remedy == PoolMember.Remedy.REBOOT) {
      Optional<HeldChange> objection =
          MemberUpdate.objectionToReimage(draft, member, revision, member.config);
      if (objection.isEmpty()) {
        member.remedy = PoolMember.Remedy.REIMAGE;
        draft.order(
            member, member.orders.withReimages(member.orders.reimages() + 1), Disruption.REPLACE);
      }
      return objection;
    }
    return move(draft, member, assignment.of(member).orElse(draft.desired.defaultVersion()));
  }

  private static Optional<HeldChange> move(
      PlanDraft draft, PoolMember member, DesiredPool.Version version) {
    if (!MemberMachines.hostPolicy(draft.spec, member).disks().isEmpty() || draft.spec.stateful()) {
      return hold(PoolReason.STATEFUL_HOST_FAILED, member, "a stateful member keeps its host");
    }
    if (member.hostsGivenUp >= MOST_HOSTS_GIVEN_UP) {
      return hold(PoolReason.HEALING_GAVE_UP, member, "it is the third host to fail in this place");
    }
    if (draft.room() < 0) {
      return Optional.empty(); // The pool has just shrunk, and Machines are on their way out.
    }
    Optional<String> zone = draft.placement.takeInPlaceOf(member.zone, version.revision());
    if (zone.isEmpty()) {
      String missing = draft.placement.whatIsMissingInPlaceOf(member.zone, version.revision());
      return hold(PoolReason.NO_SPARE_HOST, member, missing);
    }
    draft.abandon(member, version, zone.get());
    return Optional.empty();
  }

  private static Optional<HeldChange> hold(PoolReason reason, PoolMember member, String why) {
    String message = "Member " + member.name + " fails, and is healed no further: " + why;
    return HeldChange.ofHealing(reason.because(message, member.name));
  }

  private static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }
}
