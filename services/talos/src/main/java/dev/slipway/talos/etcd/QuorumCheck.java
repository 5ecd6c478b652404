package dev.slipway.talos.etcd;

import java.util.List;

/** Whether a member may be taken out of etcd. What is not known to be healthy counts as down. */
final class QuorumCheck {
  /** A member. A learner has no vote. */
  record Voter(long id, String name, boolean learner, boolean healthy) {}

  sealed interface Decision {}

  record Safe() implements Decision {}

  record Hold(String reason, String message, String advice) implements Decision {}

  private QuorumCheck() {}

  static Decision decide(List<Voter> members, long leaving) {
    List<Voter> now = members.stream().filter(member -> !member.learner()).toList();
    List<Voter> after = now.stream().filter(member -> member.id() != leaving).toList();
    if (after.isEmpty()) {
      return new Hold(
          "LastEtcdMember",
          "It is the last member of etcd, so the cluster would end with it",
          "Add another control plane first, or delete the Cluster.");
    }
    // The removal is itself a write, so etcd needs its quorum before as well as after.
    if (hasQuorum(now) && hasQuorum(after)) {
      return new Safe();
    }
    List<String> down =
        now.stream().filter(member -> !member.healthy()).map(Voter::name).sorted().toList();
    return new Hold(
        "QuorumAtRisk",
        "etcd would be without quorum: %s of its %s members are not known to be healthy (%s)"
            .formatted(down.size(), now.size(), String.join(", ", down)),
        "Bring those back, or delete their Machines first. A member that belongs to no Machine is left to you: talosctl etcd remove-member.");
  }

  private static boolean hasQuorum(List<Voter> voters) {
    return voters.stream().filter(Voter::healthy).count() > voters.size() / 2;
  }
}
