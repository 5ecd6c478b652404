package dev.slipway.talos.etcd;

import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.change.Hold;
import dev.slipway.talos.node.TalosNodes;
import java.util.List;
import java.util.Optional;

/** Questions to a cluster's etcd that change nothing. */
public final class EtcdWatch {
  private EtcdWatch() {}

  /** Why etcd cannot risk this control plane now, if so. */
  public static Optional<Hold> objectionTo(
      TalosNodes nodes,
      List<ControlPlane> controlPlanes,
      ControlPlane node,
      QuorumCheck.Risk risk) {
    Optional<EtcdView> view = EtcdView.observe(nodes, controlPlanes);
    if (view.isEmpty()) {
      // With its own etcd down it has nothing to lose, and the change may be the cure.
      boolean ownIsDown =
          nodes.probe(node.addresses()) instanceof TalosNodes.Answered answer
              && !answer.etcdHealthy();
      return ownIsDown && risk != QuorumCheck.Risk.UPGRADE
          ? Optional.empty()
          : Optional.of(
              new Hold(
                  "EtcdStateUnknown",
                  "No healthy control plane lists etcd's members, or their lists differ",
                  "Bring the control planes back; see: talosctl etcd members"));
    }
    return objectionTo(view.get(), node, risk);
  }

  static Optional<Hold> objectionTo(EtcdView view, ControlPlane node, QuorumCheck.Risk risk) {
    // A member that is down may be rebooted, but one unanswered call does not show that it is.
    if (view.answering().keySet().stream()
        .noneMatch(each -> each.machine().equals(node.machine()))) {
      return Optional.of(
          new Hold(
              "EtcdStateUnknown",
              "The node did not say whether its etcd is healthy",
              "Slipway keeps asking. See: talosctl etcd members"));
    }
    return node.memberAmong(view.members())
        .flatMap(
            member ->
                QuorumCheck.objectionTo(
                    risk, view.voters(), member.id(), view.controlPlanes().size()));
  }

  /**
   * The members that belong to no Machine, each by its id and name; empty if etcd cannot be asked.
   */
  public static Optional<List<String>> strays(TalosNodes nodes, List<ControlPlane> controlPlanes) {
    return EtcdView.observe(nodes, controlPlanes).map(EtcdWatch::straysIn);
  }

  static List<String> straysIn(EtcdView view) {
    return view.members().stream()
        .filter(member -> view.ownerOf(member).isEmpty())
        .map(EtcdWatch::describe)
        .toList();
  }

  private static String describe(EtcdMember member) {
    return member.hexId()
        + " ("
        + (member.hostname().isEmpty() ? "never started" : member.hostname())
        + ")";
  }
}
