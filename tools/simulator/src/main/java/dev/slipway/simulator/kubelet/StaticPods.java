package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.support.KubeHelpers;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The mirror Pods by which a control plane shows which Kubernetes programs it runs. */
final class StaticPods {
  private static final String MIRROR = "kubernetes.io/config.mirror";
  private static final Map<String, String> IMAGE_FIELDS =
      Map.of(
          "kube-apiserver", "/cluster/apiServer/image",
          "kube-controller-manager", "/cluster/controllerManager/image",
          "kube-scheduler", "/cluster/scheduler/image");

  private StaticPods() {}

  static boolean isMirror(Pod pod) {
    return pod.getMetadata().getAnnotations().containsKey(MIRROR);
  }

  /** Deletes a mirror that is out of date; the event of that brings the new one. */
  static void mirror(KubernetesClient client, Node node, Kubelet kubelet, List<Pod> onNode) {
    if (!kubelet.config().controlPlane()) {
      return;
    }
    IMAGE_FIELDS.forEach(
        (program, field) -> {
          String stock = "registry.k8s.io/" + program + ":" + kubelet.version();
          String image = kubelet.config().string(field, stock);
          Pod wanted = pod(node, program, image);
          String name = wanted.getMetadata().getName();
          Optional<Pod> present =
              onNode.stream()
                  .filter(pod -> isMirror(pod) && pod.getMetadata().getName().equals(name))
                  .findFirst();
          if (present.isEmpty()) {
            KubeHelpers.createIfAbsent(client, wanted);
          } else if (!present.get().isMarkedForDeletion()
              && !present.get().getSpec().getContainers().get(0).getImage().equals(image)) {
            client.resource(present.get()).withGracePeriod(0).delete();
          }
        });
  }

  private static Pod pod(Node node, String program, String image) {
    String nodeName = node.getMetadata().getName();
    return new PodBuilder()
        .withNewMetadata()
        .withNamespace("kube-system")
        .withName(program + "-" + nodeName)
        .addToLabels(Map.of("tier", "control-plane", "k8s-app", program, "component", program))
        .addToAnnotations(MIRROR, Integer.toHexString(image.hashCode()))
        .addNewOwnerReference()
        .withApiVersion("v1")
        .withKind("Node")
        .withName(nodeName)
        .withUid(node.getMetadata().getUid())
        .withController(true)
        .endOwnerReference()
        .endMetadata()
        .withNewSpec()
        .withNodeName(nodeName)
        .withHostNetwork(true)
        .addNewToleration()
        .withOperator("Exists")
        .withEffect("NoExecute")
        .endToleration()
        .addNewContainer()
        .withName(program)
        .withImage(image)
        .endContainer()
        .endSpec()
        .build();
  }
}
