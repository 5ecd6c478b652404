package dev.slipway.talos.etcd;

import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.node.TalosNodes;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A cluster's etcd members and their health, at one moment.
 *
 * @param answering the control planes whose Talos API answered
 */
record EtcdView(
    List<ControlPlaneNode> controlPlanes,
    Map<ControlPlaneNode, TalosNodes.Answered> answering,
    List<EtcdMember> members) {
  /** Empty unless a healthy control plane lists the members, and all that do agree. */
  static Optional<EtcdView> observe(TalosNodes nodes, List<ControlPlaneNode> controlPlanes) {
    Map<ControlPlaneNode, TalosNodes.Answered> answering = new LinkedHashMap<>();
    Set<Set<EtcdMember>> lists = new HashSet<>();
    for (ControlPlaneNode controlPlane : controlPlanes) {
      if (nodes.probe(controlPlane.addresses()) instanceof TalosNodes.Answered answer) {
        answering.put(controlPlane, answer);
        if (answer.etcdHealthy()) {
          try (TalosClient node = nodes.connect(answer.address())) {
            lists.add(Set.copyOf(node.etcdMembers()));
          } catch (TalosException e) {
            answering.remove(
                controlPlane); // It is cut off from the others, whatever its own check says.
          }
        }
      }
    }
    return lists.size() == 1
        ? Optional.of(
            new EtcdView(
                controlPlanes,
                answering,
                lists.iterator().next().stream()
                    .sorted(Comparator.comparing(EtcdMember::hexId))
                    .toList()))
        : Optional.empty();
  }

  /** Where a control plane can be asked, if its etcd is healthy. */
  Optional<String> healthyAt(ControlPlaneNode controlPlane) {
    return Optional.ofNullable(answering.get(controlPlane))
        .filter(TalosNodes.Answered::etcdHealthy)
        .map(TalosNodes.Answered::address);
  }

  Optional<ControlPlaneNode> ownerOf(EtcdMember member) {
    return controlPlanes.stream()
        .filter(controlPlane -> controlPlane.memberAmong(members).equals(Optional.of(member)))
        .findFirst();
  }

  List<QuorumCheck.Voter> voters() {
    return members.stream()
        .map(
            member ->
                new QuorumCheck.Voter(
                    member.id(),
                    ownerOf(member)
                        .map(ControlPlaneNode::machine)
                        .orElse("member " + member.hexId() + " of no Machine"),
                    member.learner(),
                    ownerOf(member).flatMap(this::healthyAt).isPresent()))
        .toList();
  }
}
