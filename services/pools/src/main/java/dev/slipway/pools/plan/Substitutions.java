package dev.slipway.pools.plan;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Ends what earlier plans began: substitutions, and members that have found no host. */
final class Substitutions {
  /** Claims that race for hosts lose for a moment. */
  private static final Duration HOST_OVERDUE = Duration.ofMinutes(1);

  private Substitutions() {}

  static void settle(Draft draft) {
    Set<String> replaced = new HashSet<>();
    for (Member member : draft.staying()) {
      Member earlier = draft.predecessor(member);
      if (!hasOrCanGetHost(draft, member)) {
        draft.callOff(member);
      } else if (earlier != null && canTakeOver(draft.fitness(member), draft.fitness(earlier))) {
        draft.leave(earlier);
        member.replaces = null;
      } else if (earlier != null) {
        replaced.add(earlier.name);
      }
    }
    draft.members().stream()
        .filter(member -> member.stage == Member.Stage.OUTGOING && !replaced.contains(member.name))
        .forEach(draft::reinstate);
    draft.staying().forEach(member -> tellIfRefusedAHost(draft, member));
    draft.members().forEach(member -> tellIfWipeIsHeld(draft, member));
  }

  /** The inventory service knows more of hosts than the planner, which sees one for this member. */
  private static void tellIfRefusedAHost(Draft draft, Member member) {
    Sight sight = draft.sight(member);
    if (sight != null
        && sight.host() == null
        && sight.obstacle() == Sight.Obstacle.NO_HOST
        && draft.reached(member.orderedAt.plus(HOST_OVERDUE))) {
      draft.hold(
          member,
          new Hold(
              Hold.Topic.HOSTS,
              "NoHostForMember",
              "Member " + member.name + " gets no host. " + sight.message(),
              "See: slipway describe hostclaim " + member.name));
    }
  }

  private static void tellIfWipeIsHeld(Draft draft, Member member) {
    Sight sight = draft.sight(member);
    if (sight != null && sight.obstacle() == Sight.Obstacle.NEEDS_APPROVAL) {
      draft.hold(
          member,
          new Hold(
              Hold.Topic.UPDATE,
              "WipeNeedsApproval",
              "Member " + member.name + " is not wiped. " + sight.message(),
              "See: slipway describe machine %1$s. To wipe it: slipway approve machine %1$s"
                  .formatted(member.name)));
    }
  }

  private static boolean canTakeOver(Fitness substitute, Fitness earlier) {
    return substitute == Fitness.AVAILABLE || (substitute == Fitness.UNSURE && earlier.idle());
  }

  /** The host that was counted on may have gone to another Machine. Another zone may then do. */
  private static boolean hasOrCanGetHost(Draft draft, Member member) {
    if (draft.host(member) != null || member.startedAt != null || member.orders.reimages() > 0) {
      return true;
    }
    if (member.namedHost != null) {
      draft.stock.take(member.namedHost);
      return true;
    }
    Sight sight = draft.sight(member);
    return draft.stock.take(draft.revision(member), member.zone)
        || sight == null
        || sight.obstacle() != Sight.Obstacle.NO_HOST;
  }
}
