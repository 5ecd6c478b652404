package dev.slipway.pools.plan;

import static java.util.stream.Collectors.toCollection;

import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.pool.Disruption;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Starts as many updates as the disruption budget allows. A member stays counted against it until
 * it is available again, so a bad template stops after its first batch.
 */
final class RollingUpdate {
  private final PlanDraft draft;
  private final Optional<HeldChange> outage;

  /**
   * Members that still serve, but cannot apply their config. Each is unconfirmed, and they must not
   * use up the budget that the others need.
   */
  private final Set<String> stalled;

  private RollingUpdate(PlanDraft draft) {
    this.draft = draft;
    this.stalled =
        draft.staying().stream()
            .filter(this::isStalled)
            .map(PoolMember::name)
            .collect(toCollection(HashSet::new));
    this.outage = MemberHealing.outage(draft);
  }

  static void apply(PlanDraft draft, VersionAssignment assignment) {
    RollingUpdate updates = new RollingUpdate(draft);
    for (PoolMember member : draft.staying()) {
      assignment.of(member).ifPresent(target -> updates.advance(member, target));
    }
  }

  /** Whether a member that leaves ahead of its substitute frees a host for that. */
  static boolean leavesAHost(PlanDraft draft, PoolMember member, TemplateRevision revision) {
    PoolHost host = draft.host(member);
    return host == null
        || (!host.faulty()
            && host.suits(revision, draft.desired.namespace())
            && host.misfitFor(revision).isEmpty());
  }

  static Optional<HeldChange> noSpareHost(PoolMember member, String missing) {
    return HeldChange.ofUpdate(
        member,
        PoolReason.NO_SPARE_HOST
            .because("its substitute needs a spare host, and " + missing)
            .withAdvice(
                "Add or free a host. If its own host fits the template, maxUnavailable above 0 lets it go first."));
  }

  private void advance(PoolMember member, DesiredPool.Version target) {
    boolean current = member.revision.equals(target.revision().id());
    if (draft.predecessor(member) != null && (!current || member.asked != Disruption.NONE)) {
      draft.cancelSubstitute(member);
      return;
    }
    if (current) {
      member.version = target.name();
    }
    MemberUpdate update = MemberUpdate.of(draft, member, target);
    update.held().ifPresent(hold -> draft.hold(member, hold));
    boolean substitutes = update.action() == Disruption.REPLACE && !draft.spec.recreates();
    boolean upgrades =
        update.version() != null
            && !draft
                .revision(member)
                .pins()
                .kubernetesVersion()
                .equals(target.revision().pins().kubernetesVersion());
    boolean waits = (update.action().takesDown() || upgrades) && draft.awaitsWindow(member);
    if (!waits && (substitutes ? substitute(member, target) : changeInPlace(member, update))) {
      if (update.action().takesDown()) {
        stalled.remove(member.name);
      }
    } else {
      draft.waiting.add(member.name);
      outage
          .filter(unused -> isHeldByOutage(member))
          .map(hold -> hold.obstacle().withMessage("it is down, and the cause may not be its own"))
          .flatMap(why -> HeldChange.ofUpdate(member, why))
          .ifPresent(hold -> draft.hold(member, hold));
    }
    if (member.stage == PoolMember.Stage.STAYING
        && (!member.revision.equals(target.revision().id())
            || MemberUpdate.configDiffers(member, draft.spec.statefulConfig().get(member.name)))) {
      draft.behind.add(member.name);
    }
  }

  private boolean changeInPlace(PoolMember member, MemberUpdate update) {
    Disruption action = update.action();
    if (action != Disruption.NONE && !budgetAllows(member, action)) {
      return false;
    }
    DesiredPool.Version version = update.version();
    if (version != null) {
      member.version = version.name();
      member.revision = version.revision().id();
    }
    member.config = update.config();
    if (action != Disruption.NONE) {
      PoolMembership.Orders orders = member.orders;
      member.asked = Disruption.NONE;
      member.remedy = PoolMember.Remedy.NONE;
      draft.order(
          member,
          new PoolMembership.Orders(
              orders.updates() + 1,
              orders.restarts()
                  + (action == Disruption.RESTART && !update.rebootsByItself() ? 1 : 0),
              orders.reimages() + (action == Disruption.REPLACE ? 1 : 0)),
          action);
    }
    return true;
  }

  private boolean substitute(PoolMember member, DesiredPool.Version target) {
    TemplateRevision revision = target.revision();
    boolean mayGoFirst = budgetAllows(member, Disruption.REPLACE);
    // A member that is down need not wait for its substitute, which can take over its host.
    boolean idle = draft.availability(member).idle();
    boolean maySurge =
        draft.room() > 0 && draft.places() <= draft.desired.size() && (mayGoFirst || !idle);
    if (!mayGoFirst && !maySurge) {
      return false;
    }
    boolean ownHost = leavesAHost(draft, member, revision);
    Optional<String> zone =
        idle && ownHost ? Optional.empty() : draft.placement.takeInPlaceOf(member.zone, revision);
    if (zone.isPresent() && maySurge) {
      draft.surge(member, target, zone.get());
      return true;
    }
    if (mayGoFirst && (zone.isPresent() || ownHost)) {
      draft.leave(member);
      draft.vacated.add(zone.orElse(member.zone));
      return true;
    }
    if (!ownHost || draft.budget.unavailable() == 0) {
      noSpareHost(member, draft.placement.whatIsMissingInPlaceOf(member.zone, revision))
          .ifPresent(hold -> draft.hold(member, hold));
    }
    return false;
  }

  private boolean isStalled(PoolMember member) {
    MemberObservation observed = draft.observed(member);
    return observed != null
        && observed.healthy()
        && draft.availability(member) == MemberAvailability.UNCONFIRMED
        && draft.predecessor(member) == null
        && (observed.blocker() == MemberObservation.Blocker.NEEDS_REBOOT
            || observed.blocker() == MemberObservation.Blocker.REFUSED);
  }

  /** A cut cable must not let an update wipe a rack, any more than healing. */
  private boolean isHeldByOutage(PoolMember member) {
    return outage.isPresent()
        && draft.availability(member) == MemberAvailability.DOWN
        && member.proven
        && member.asked == Disruption.NONE;
  }

  private boolean budgetAllows(PoolMember member, Disruption action) {
    // A refresh stops no node, and goes one at a time where no unavailability is allowed.
    int spare =
        draft.spareUnavailability()
            + (!action.takesDown() && draft.budget.unavailable() == 0 ? 1 : 0);
    return switch (draft.availability(member)) {
      case DISRUPTED -> true;
      case DOWN -> !isHeldByOutage(member);
      case UNCONFIRMED ->
          spare + (stalled.contains(member.name) ? stalled.size() - 1 : 0) >= 0
              || (!action.takesDown() && !member.proven);
      case AVAILABLE -> spare >= 1;
    };
  }
}
