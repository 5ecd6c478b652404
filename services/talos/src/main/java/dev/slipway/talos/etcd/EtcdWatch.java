package dev.slipway.talos.etcd;

import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.change.Hold;
import dev.slipway.talos.node.TalosNodes;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Questions to a cluster's etcd that change nothing. */
public final class EtcdWatch {
  static final Hold UNKNOWN =
      new Hold(
          "EtcdStateUnknown",
          "No healthy control plane lists etcd's members, or their lists differ",
          "Bring the control planes back; see: talosctl etcd members. To give up the whole cluster, delete the Cluster.");

  private EtcdWatch() {}

  /**
   * One look at etcd, for all that could be done to this control plane.
   *
   * @param ownIsDown the node has just said that its etcd is not healthy
   * @param leavingAs the member that an earlier run set out to remove
   */
  public static EtcdStanding standing(
      TalosNodes nodes,
      List<ControlPlane> controlPlanes,
      ControlPlane node,
      boolean ownIsDown,
      @Nullable Long leavingAs) {
    Optional<EtcdView> view = EtcdView.observe(nodes, controlPlanes);
    Map<QuorumCheck.Risk, Hold> objections = new EnumMap<>(QuorumCheck.Risk.class);
    for (QuorumCheck.Risk risk : QuorumCheck.Risk.values()) {
      // With its own etcd down it has nothing to lose, and the change may be the cure.
      Optional<Hold> ifUnknown =
          Optional.of(UNKNOWN).filter(unused -> !ownIsDown || risk == QuorumCheck.Risk.UPGRADE);
      view.map(found -> objectionTo(found, node, risk))
          .orElse(ifUnknown)
          .ifPresent(hold -> objections.put(risk, hold));
    }
    return view.map(found -> new EtcdDeparture(nodes, found, node, leavingAs))
        .map(
            departure ->
                new EtcdStanding(
                    objections, departure.objection().orElse(null), departure.memberId()))
        .orElseGet(() -> new EtcdStanding(objections, UNKNOWN, null));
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
