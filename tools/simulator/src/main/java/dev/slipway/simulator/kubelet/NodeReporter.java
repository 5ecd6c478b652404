package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.support.KubeHelpers;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeSpec;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** Registers Nodes, and keeps their status and leases up to date. */
final class NodeReporter {
  static final Duration LEASE_RENEWAL = Duration.ofSeconds(10);
  private static final int LEASE_SECONDS = 40;

  private final KubernetesClient client;
  private final Clock clock;

  // A kubelet registers once, as it starts: a Node that is deleted stays away until the next boot.
  private final Map<String, UUID> registeredBoots = new HashMap<>();

  NodeReporter(KubernetesClient client, Clock clock) {
    this.client = client;
    this.clock = clock;
  }

  void register(Kubelet kubelet) {
    if (kubelet.talos().bootId().equals(registeredBoots.get(kubelet.nodeName()))) {
      return;
    }
    Node node = new Node();
    node.setMetadata(new ObjectMeta());
    node.getMetadata().setName(kubelet.nodeName());
    node.setSpec(new NodeSpec());
    node.setStatus(new NodeStatus());
    NodeObjects.configure(node, kubelet);
    NodeObjects.report(node, kubelet, false, clock.instant());
    KubeHelpers.createIfAbsent(client, node);
    registeredBoots.put(kubelet.nodeName(), kubelet.talos().bootId());
  }

  /** Makes at most one write. The event of that write brings the next. */
  void report(Node seen, Kubelet kubelet, boolean cniRuns) {
    registeredBoots.put(kubelet.nodeName(), kubelet.talos().bootId());
    Node node = client.getKubernetesSerialization().clone(seen);
    NodeObjects.configure(node, kubelet);
    if (!node.equals(seen)) {
      client.resource(node).update();
      return;
    }
    // A CNI leaves its files on the host, so a Node stays ready while that Pod is replaced.
    NodeObjects.report(node, kubelet, cniRuns || NodeObjects.ready(seen, kubelet), clock.instant());
    if (!node.equals(seen)) {
      client.resource(node).updateStatus();
    }
  }

  void reportSilent(Node seen) {
    Node node = client.getKubernetesSerialization().clone(seen);
    NodeObjects.reportSilent(node, clock.instant());
    if (!node.equals(seen)) {
      client.resource(node).updateStatus();
    }
  }

  void renewLease(Node node) {
    String name = node.getMetadata().getName();
    Lease lease = new Lease();
    lease.setMetadata(
        new ObjectMetaBuilder()
            .withName(name)
            .withNamespace("kube-node-lease")
            .addNewOwnerReference()
            .withApiVersion("v1")
            .withKind("Node")
            .withName(name)
            .withUid(node.getMetadata().getUid())
            .endOwnerReference()
            .build());
    lease.setSpec(new LeaseSpec());
    lease.getSpec().setHolderIdentity(name);
    lease.getSpec().setLeaseDurationSeconds(LEASE_SECONDS);
    lease.getSpec().setRenewTime(clock.instant().atZone(ZoneOffset.UTC));
    client.resource(lease).fieldManager("kubelet").forceConflicts().serverSideApply();
  }
}
