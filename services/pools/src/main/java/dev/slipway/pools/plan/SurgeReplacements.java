package dev.slipway.pools.plan;

import dev.slipway.model.Obstacle;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Finishes the replacements that earlier plans began, and cancels those that find no host. */
final class SurgeReplacements {
  /** A HostClaim that loses a race for a host reports none for a moment, which is no shortage. */
  private static final Duration HOST_OVERDUE = Duration.ofMinutes(1);

  private SurgeReplacements() {}

  static void settle(PlanDraft draft) {
    Set<String> replaced = new HashSet<>();
    for (PoolMember member : draft.staying()) {
      PoolMember earlier = draft.predecessor(member);
      if (!hasOrCanGetHost(draft, member)) {
        draft.cancelSubstitute(member);
      } else if (earlier != null
          && canTakeOver(draft.availability(member), draft.availability(earlier))) {
        draft.leave(earlier);
        member.replaces = null;
      } else if (earlier != null) {
        replaced.add(earlier.name);
      }
    }
    draft.members().stream()
        .filter(
            member -> member.stage == PoolMember.Stage.OUTGOING && !replaced.contains(member.name))
        .forEach(draft::reinstate);
    draft.staying().forEach(member -> holdIfRefusedAHost(draft, member));
    draft.members().forEach(member -> holdIfWipeNeedsApproval(draft, member));
  }

  /** The planner sees a free host for the member, but the inventory service may know better. */
  private static void holdIfRefusedAHost(PlanDraft draft, PoolMember member) {
    MemberObservation observed = draft.observed(member);
    if (observed != null
        && observed.host() == null
        && observed.blocker() == MemberObservation.Blocker.NO_HOST
        && draft.reached(member.orderedAt.plus(HOST_OVERDUE))) {
      Obstacle why =
          PoolReason.NO_HOST_FOR_MEMBER
              .because("Member " + member.name + " gets no host. " + observed.message())
              .withAdvice("See: slipway describe hostclaim " + member.name);
      draft.hold(member, new HeldChange(HeldChange.Topic.HOSTS, why));
    }
  }

  private static void holdIfWipeNeedsApproval(PlanDraft draft, PoolMember member) {
    MemberObservation observed = draft.observed(member);
    if (observed != null && observed.blocker() == MemberObservation.Blocker.NEEDS_APPROVAL) {
      String message = "Member " + member.name + " is not wiped. " + observed.message();
      Obstacle why = PoolReason.WIPE_NEEDS_APPROVAL.because(message, member.name, member.name);
      draft.hold(member, new HeldChange(HeldChange.Topic.UPDATE, why));
    }
  }

  private static boolean canTakeOver(MemberAvailability substitute, MemberAvailability earlier) {
    return substitute == MemberAvailability.AVAILABLE
        || (substitute == MemberAvailability.UNCONFIRMED && earlier.idle());
  }

  /** The host that was counted on may have gone to another Machine. Another zone may then do. */
  private static boolean hasOrCanGetHost(PlanDraft draft, PoolMember member) {
    if (draft.host(member) != null || member.startedAt != null || member.orders.reimages() > 0) {
      return true;
    }
    if (member.namedHost != null) {
      draft.freeHosts.take(member.namedHost);
      return true;
    }
    MemberObservation observed = draft.observed(member);
    return draft.freeHosts.take(draft.revision(member), member.zone)
        || observed == null
        || observed.blocker() != MemberObservation.Blocker.NO_HOST;
  }
}
