package dev.slipway.talos.etcd;

import dev.slipway.model.Obstacle;
import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks a cluster's etcd about its members. It changes nothing. */
public final class EtcdInspector {
  static final Obstacle UNKNOWN =
      MachineReason.ETCD_STATE_UNKNOWN.because(
          "No healthy control plane lists etcd's members, or their lists differ");

  private EtcdInspector() {}

  /**
   * Asks etcd once, and judges each thing that could be done to this control plane.
   *
   * @param ownIsDown the node has just said that its etcd is not healthy
   * @param leavingAs the member that an earlier run set out to remove
   */
  public static EtcdAssessment assess(
      TalosNodes nodes,
      List<ControlPlaneNode> controlPlanes,
      ControlPlaneNode node,
      boolean ownIsDown,
      @Nullable Long leavingAs) {
    Optional<EtcdView> view = EtcdView.observe(nodes, controlPlanes);
    Map<QuorumCheck.Risk, Obstacle> objections = new EnumMap<>(QuorumCheck.Risk.class);
    for (QuorumCheck.Risk risk : QuorumCheck.Risk.values()) {
      // If its own etcd is down, a change cannot cost the quorum, and may repair it.
      Optional<Obstacle> ifUnknown =
          Optional.of(UNKNOWN).filter(unused -> !ownIsDown || risk == QuorumCheck.Risk.UPGRADE);
      view.map(found -> objectionTo(found, node, risk))
          .orElse(ifUnknown)
          .ifPresent(obstacle -> objections.put(risk, obstacle));
    }
    return view.map(found -> new EtcdMemberRemoval(nodes, found, node, leavingAs))
        .map(
            removal ->
                new EtcdAssessment(
                    objections, removal.objection().orElse(null), removal.memberId()))
        .orElseGet(() -> new EtcdAssessment(objections, UNKNOWN, null));
  }

  static Optional<Obstacle> objectionTo(
      EtcdView view, ControlPlaneNode node, QuorumCheck.Risk risk) {
    // A member that is down may be rebooted, but one unanswered call does not show that it is.
    if (view.answering().keySet().stream()
        .noneMatch(each -> each.machine().equals(node.machine()))) {
      return Optional.of(
          MachineReason.ETCD_STATE_UNKNOWN
              .because("The node did not say whether its etcd is healthy")
              .withAdvice("Slipway keeps asking. See: talosctl etcd members"));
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
  public static Optional<List<String>> strays(
      TalosNodes nodes, List<ControlPlaneNode> controlPlanes) {
    return EtcdView.observe(nodes, controlPlanes).map(EtcdInspector::straysIn);
  }

  static List<String> straysIn(EtcdView view) {
    return view.members().stream()
        .filter(member -> view.ownerOf(member).isEmpty())
        .map(EtcdInspector::describe)
        .toList();
  }

  private static String describe(EtcdMember member) {
    return member.hexId()
        + " ("
        + (member.hostname().isEmpty() ? "never started" : member.hostname())
        + ")";
  }
}
