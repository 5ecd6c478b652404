package dev.slipway.talos.decide;

import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.node.NodeView;

/** One call that changes a node or its cluster, or that asks the node to prepare for a change. */
public sealed interface Action {
  record DryRun(NodeConfig config) implements Action {}

  /** Shows that the node can get the installer. The upgrade fetches it again. */
  record Pull(String installer) implements Action {}

  record Configure(NodeConfig config, ApplyMode mode) implements Action {}

  record LeaveTargetPools(NodeView node) implements Action {}

  record Drain(NodeView node) implements Action {}

  record Uncordon() implements Action {}

  record Reboot() implements Action {}

  record Upgrade(String installer) implements Action {}

  record LeaveEtcd() implements Action {}

  /** Wipes the system disk, and powers off. */
  record Reset() implements Action {}

  record DeleteNode(String name) implements Action {}
}
