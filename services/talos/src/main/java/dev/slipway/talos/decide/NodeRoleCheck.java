package dev.slipway.talos.decide;

import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Notices a worker that has adopted an orphaned control plane, which no quorum check would cover.
 */
final class NodeRoleCheck {
  private NodeRoleCheck() {}

  /**
   * Why the node must be left alone, if so.
   *
   * @param config the last that the node took, which tells also while it is silent
   */
  static Optional<Obstacle> mismatch(
      MachineSpec.Role role, Optional<NodeConfig> config, TalosNodes.@Nullable Answered answer) {
    boolean controlPlane =
        config.filter(NodeConfig::controlPlane).isPresent()
            || (answer != null && answer.etcd() != null);
    return controlPlane && role == MachineSpec.Role.WORKER
        ? Optional.of(
            MachineReason.ROLE_MISMATCH
                .because(
                    "The Machine is a worker, but its node is a control plane and may be a member of etcd")
                .withAdvice(
                    "Delete the Machine with --orphan, and apply it as a controlplane. That one can be deleted."))
        : Optional.empty();
  }
}
