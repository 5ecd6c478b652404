package dev.slipway.talos.backup;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.cluster.EtcdBackup;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.node.TalosNodes;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a snapshot or a restore needs to know of a Cluster. Other threads may use it.
 *
 * @param controlPlanes the addresses of each control plane Machine that has a host, by its name
 */
record BackupTarget(
    ResourceKey key,
    EtcdBackup settings,
    SecretsBundle bundle,
    Map<String, List<String>> controlPlanes) {
  /** What a control plane says of its etcd. */
  enum Etcd {
    HEALTHY,
    /** It waits to join or to be bootstrapped. */
    EMPTY,
    /** It has data, or may have. */
    BROKEN,
    SILENT
  }

  /** The address is empty for a silent one. */
  record Node(String machine, String address, Etcd etcd) {}

  List<Node> observe() {
    TalosNodes nodes = new TalosNodes(bundle);
    return controlPlanes.entrySet().stream()
        .map(
            machine ->
                nodes.probe(machine.getValue()) instanceof TalosNodes.Answered answer
                    ? new Node(machine.getKey(), answer.address(), etcdOf(answer))
                    : new Node(machine.getKey(), "", Etcd.SILENT))
        .toList();
  }

  Optional<Node> firstHealthy() {
    return observe().stream().filter(node -> node.etcd() == Etcd.HEALTHY).findFirst();
  }

  private static Etcd etcdOf(TalosNodes.Answered answer) {
    if (answer.etcdHealthy()) {
      return Etcd.HEALTHY;
    }
    return answer.etcd() != null && answer.etcd().state().equals("Preparing")
        ? Etcd.EMPTY
        : Etcd.BROKEN;
  }
}
