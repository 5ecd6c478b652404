package dev.slipway.talos.etcd;

import dev.slipway.model.Obstacle;
import dev.slipway.talos.status.MachineReason;
import java.util.List;
import java.util.Optional;

/**
 * Whether a member may be taken out of etcd, or put at risk. What is not known to be healthy counts
 * as down.
 */
public final class QuorumCheck {
  /** What is to be done to a member's node. */
  public enum Risk {
    LIVE_CHANGE,
    REBOOT,
    UPGRADE
  }

  /** A member. A learner has no vote. */
  record Voter(long id, String name, boolean learner, boolean healthy) {}

  private QuorumCheck() {}

  /**
   * Why the member's node must be left alone for now, if so.
   *
   * @param controlPlanes how many Machines are to be members
   */
  static Optional<Obstacle> objectionTo(
      Risk risk, List<Voter> members, long member, int controlPlanes) {
    List<Voter> voters = members.stream().filter(each -> !each.learner()).toList();
    List<String> down = down(voters);
    if (members.size() == 1 && controlPlanes == 1) {
      return Optional.empty(); // It has no quorum to protect, and no other way to change.
    }
    boolean downAlready =
        voters.stream().noneMatch(voter -> voter.id() == member && voter.healthy());
    boolean spare =
        voters.stream().filter(voter -> voter.healthy() && voter.id() != member).count()
            > voters.size() / 2;
    boolean safe =
        switch (risk) {
          case LIVE_CHANGE -> downAlready || spare || down.isEmpty();
          case REBOOT -> downAlready || spare;
          // Talos itself asks for every member.
          case UPGRADE -> spare && down.isEmpty();
        };
    if (safe) {
      return Optional.empty();
    }
    return Optional.of(
        down.isEmpty()
            ? MachineReason.QUORUM_AT_RISK
                .because(
                    "etcd has "
                        + voters.size()
                        + " voting members, and would be without quorum while this one restarts")
                .withAdvice(
                    "Wait for the other control planes to join, or add some: it takes three.")
            : MachineReason.QUORUM_AT_RISK.because(
                "etcd cannot spare this member while others are not known to be healthy ("
                    + String.join(", ", down)
                    + ")"));
  }

  /** Why the member must stay, if so. */
  static Optional<Obstacle> objectionToRemoval(List<Voter> members, long leaving) {
    List<Voter> now = members.stream().filter(member -> !member.learner()).toList();
    List<Voter> after = now.stream().filter(member -> member.id() != leaving).toList();
    if (after.isEmpty()) {
      return Optional.of(
          MachineReason.LAST_ETCD_MEMBER.because(
              "It is the last member of etcd, so the cluster would end with it"));
    }
    // The removal is itself a write, so etcd needs its quorum before as well as after.
    if (hasQuorum(now) && hasQuorum(after)) {
      return Optional.empty();
    }
    List<String> down = down(now);
    return Optional.of(
        MachineReason.QUORUM_AT_RISK
            .because(
                "etcd would be without quorum: %s of its %s members are not known to be healthy (%s)"
                    .formatted(down.size(), now.size(), String.join(", ", down)))
            .withAdvice(
                "Bring those back, or delete their Machines first. A member that belongs to no Machine is left to you: talosctl etcd remove-member."));
  }

  private static List<String> down(List<Voter> voters) {
    return voters.stream().filter(voter -> !voter.healthy()).map(Voter::name).sorted().toList();
  }

  private static boolean hasQuorum(List<Voter> voters) {
    return voters.stream().filter(Voter::healthy).count() > voters.size() / 2;
  }
}
