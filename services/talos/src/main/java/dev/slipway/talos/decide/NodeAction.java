package dev.slipway.talos.decide;

import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.node.NodeView;

/** One call that changes a node or its cluster, or that asks the node to prepare for a change. */
public sealed interface NodeAction {
  record DryRun(NodeConfig config) implements NodeAction {}

  /** Shows that the node can get the installer. Before Talos 1.13 the upgrade fetches it again. */
  record Pull(String installer) implements NodeAction {}

  record Configure(NodeConfig config, ApplyMode mode) implements NodeAction {}

  record LeaveTargetPools(NodeView node) implements NodeAction {}

  record Drain(NodeView node) implements NodeAction {}

  record Uncordon() implements NodeAction {}

  record Reboot() implements NodeAction {}

  record Upgrade(String installer) implements NodeAction {}

  record LeaveEtcd() implements NodeAction {}

  /** Wipes the system disk, and powers off. */
  record Reset() implements NodeAction {}

  record DeleteNode(String name) implements NodeAction {}
}
