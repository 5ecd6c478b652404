package dev.slipway.pools.plan;

import static java.util.stream.Collectors.toCollection;

import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.pool.Disruption;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Orders as many updates as the allowance has room for. A member stays counted against it until it
 * is available again, so a bad template stops after its first batch.
 */
final class Updates {
  private final Draft draft;
  private final Optional<Hold> outage;

  /**
   * Members that serve on, with a refresh that they cannot take. They must not wait for each other.
   */
  private final Set<String> stalled;

  private Updates(Draft draft) {
    this.draft = draft;
    this.stalled =
        draft.staying().stream()
            .filter(this::isStalled)
            .map(Member::name)
            .collect(toCollection(HashSet::new));
    this.outage = Healing.outage(draft);
  }

  static void apply(Draft draft, Assignment assignment) {
    Updates updates = new Updates(draft);
    for (Member member : draft.staying()) {
      assignment.of(member).ifPresent(target -> updates.advance(member, target));
    }
  }

  /** Whether a member that leaves ahead of its substitute frees a host for that. */
  static boolean leavesAHost(Draft draft, Member member, Revision revision) {
    Host host = draft.host(member);
    return host == null
        || (!host.faulty()
            && host.suits(revision, draft.goal.namespace())
            && host.misfitFor(revision).isEmpty());
  }

  static Optional<Hold> noSpareHost(Member member, String missing) {
    return Update.hold(
        "NoSpareHost",
        member,
        "its substitute needs a spare host, and " + missing,
        "Add or free a host. If its own host fits the template, maxUnavailable above 0 lets it go first.");
  }

  private void advance(Member member, Goal.Version target) {
    boolean current = member.revision.equals(target.revision().id());
    if (draft.predecessor(member) != null && (!current || member.asked != Disruption.NONE)) {
      draft.callOff(member);
      return;
    }
    if (current) {
      member.version = target.name();
    }
    Update update = Update.of(draft, member, target);
    update.held().ifPresent(hold -> draft.hold(member, hold));
    boolean substitutes = update.action() == Disruption.REPLACE && !draft.goal.spec().recreates();
    if (substitutes ? substitute(member, target) : changeInPlace(member, update)) {
      if (update.action().takesDown()) {
        stalled.remove(member.name);
      }
    } else {
      draft.waiting.add(member.name);
      outage
          .filter(unused -> sitsOutAnOutage(member))
          .flatMap(
              hold ->
                  Update.hold(
                      hold.reason(),
                      member,
                      "it is down, and the cause may not be its own",
                      hold.advice()))
          .ifPresent(hold -> draft.hold(member, hold));
    }
    if (member.stage == Member.Stage.STAYING
        && (!member.revision.equals(target.revision().id())
            || Update.configDiffers(member, draft.goal.spec().statefulConfig().get(member.name)))) {
      draft.behind.add(member.name);
    }
  }

  private boolean changeInPlace(Member member, Update update) {
    Disruption action = update.action();
    if (action != Disruption.NONE && !mayUndergo(member, action)) {
      return false;
    }
    Goal.Version version = update.version();
    if (version != null) {
      member.version = version.name();
      member.revision = version.revision().id();
    }
    member.config = update.config();
    if (action != Disruption.NONE) {
      PoolMembership.Orders orders = member.orders;
      member.asked = Disruption.NONE;
      member.remedy = Member.Remedy.NONE;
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

  private boolean substitute(Member member, Goal.Version target) {
    Revision revision = target.revision();
    boolean mayGoFirst = mayUndergo(member, Disruption.REPLACE);
    // One that serves nothing is not worth keeping for its substitute, unless its host is of no
    // use.
    boolean idle = draft.fitness(member).idle();
    boolean maySurge =
        draft.room() > 0 && draft.places() <= draft.goal.size() && (mayGoFirst || !idle);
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
    if (!ownHost || draft.allowance.unavailable() == 0) {
      noSpareHost(member, draft.placement.whatIsMissingInPlaceOf(member.zone, revision))
          .ifPresent(hold -> draft.hold(member, hold));
    }
    return false;
  }

  private boolean isStalled(Member member) {
    Sight sight = draft.sight(member);
    return sight != null
        && sight.healthy()
        && draft.fitness(member) == Fitness.UNSURE
        && draft.predecessor(member) == null
        && (sight.obstacle() == Sight.Obstacle.NEEDS_REBOOT
            || sight.obstacle() == Sight.Obstacle.REFUSED);
  }

  /** A cut cable must not let an update wipe a rack, any more than healing. */
  private boolean sitsOutAnOutage(Member member) {
    return outage.isPresent()
        && draft.fitness(member) == Fitness.DOWN
        && member.proven
        && member.asked == Disruption.NONE;
  }

  private boolean mayUndergo(Member member, Disruption action) {
    // A refresh stops no node, and goes one at a time where no unavailability is allowed.
    int spare =
        draft.spareUnavailability()
            + (!action.takesDown() && draft.allowance.unavailable() == 0 ? 1 : 0);
    return switch (draft.fitness(member)) {
      case TAKEN -> true;
      case DOWN -> !sitsOutAnOutage(member);
      case UNSURE ->
          spare + (stalled.contains(member.name) ? stalled.size() - 1 : 0) >= 0
              || (!action.takesDown() && !member.proven);
      case AVAILABLE -> spare >= 1;
    };
  }
}
