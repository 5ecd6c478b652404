package dev.slipway.talos.machine;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.talos.decide.NodeInspection;
import dev.slipway.talos.decide.NodeInspection.Scope;
import dev.slipway.talos.decide.RecoveryCheck;
import dev.slipway.talos.etcd.EtcdInspector;
import dev.slipway.talos.node.Cordon;
import dev.slipway.talos.node.LocalVolumes;
import dev.slipway.talos.node.NodeIdentity;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks a node, its etcd and its cluster how they are. It changes nothing.
 *
 * @param talos null while the Cluster's secrets cannot be read
 * @param mayBeInEtcd it is a control plane that may have joined
 */
record NodeInspector(
    MachineRun machine, @Nullable TalosNodes talos, ClusterAccess access, boolean mayBeInEtcd) {
  NodeInspection inspect(Scope scope) {
    machine.loadOthersAddresses();
    NodeInspection found =
        talos == null ? NodeInspection.of(scope) : askTalos(talos, NodeInspection.of(scope));
    if (scope == Scope.TALOS || !(access instanceof ClusterAccess.Granted granted)) {
      return found;
    }
    try {
      return askKubernetes(granted.client(), found).withKubernetesAnswers(true);
    } catch (KubernetesClientException e) {
      return found;
    }
  }

  private NodeInspection askTalos(TalosNodes nodes, NodeInspection empty) {
    TalosNodes.Answered answer =
        nodes.probe(machine.state().ips()) instanceof TalosNodes.Answered answered
            ? answered
            : null;
    if (answer != null && machine.status().infrastructureReady()) {
      machine.update(state -> state.sawTalos(answer));
    }
    NodeInspection found = empty.withTalos(answer);
    return mayBeInEtcd && (answer != null || machine.run.metadata().deleting())
        ? found.withEtcd(
            EtcdInspector.assess(
                nodes,
                machine.controlPlanes(),
                machine.asControlPlane(),
                answer != null && !answer.etcdHealthy(),
                machine.state().progress().etcdMemberId()))
        : found;
  }

  private NodeInspection askKubernetes(KubernetesClient client, NodeInspection before) {
    NodeIdentity identity = machine.state().identity();
    boolean storage = before.scope() == Scope.STORAGE;
    List<Node> nodes =
        storage
            ? client.nodes().list().getItems()
            : Stream.ofNullable(client.nodes().withName(identity.hostname()).get()).toList();
    NodeView own = identity.among(nodes.stream().map(NodeView::of).toList()).orElse(null);
    boolean cordoned =
        own != null
            && nodes.stream()
                .filter(Cordon::isOn)
                .anyMatch(node -> node.getMetadata().getName().equals(own.name()));
    NodeInspection found = before.withNode(own).withCordoned(cordoned);
    // Until a node is back, its Node object describes the previous boot.
    if (own != null
        && (machine.run.metadata().deleting()
            || (identity.bootId() != null && identity.bootId().equals(own.system().bootId())))) {
      machine.update(state -> state.sawNode(own));
    }
    if (storage && (own != null || identity.registered())) {
      found = found.withData(LocalVolumes.read(client, machine.state().hostname(), nodes));
    }
    return machine.isControlPlane() && machine.state().operation() != null
        ? found.withControlPlanePods(controlPlanePods(client))
        : found;
  }

  private Map<String, String> controlPlanePods(KubernetesClient client) {
    Map<String, String> images = new HashMap<>();
    for (String program : RecoveryCheck.programs()) {
      Pod mirror =
          client
              .pods()
              .inNamespace("kube-system")
              .withName(program + "-" + machine.state().hostname())
              .get();
      if (mirror != null && Readiness.isPodReady(mirror)) {
        images.put(program, mirror.getSpec().getContainers().get(0).getImage());
      }
    }
    return images;
  }
}
