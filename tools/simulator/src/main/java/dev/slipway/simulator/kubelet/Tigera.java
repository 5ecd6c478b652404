package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.work.Kube;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import org.jspecify.annotations.Nullable;

/**
 * Plays the Tigera operator: while its Pod runs, the Installation named {@code default} gets
 * Calico's workloads.
 */
final class Tigera {
  static final String NAMESPACE = "calico-system";
  private static final ResourceDefinitionContext INSTALLATIONS =
      new ResourceDefinitionContext.Builder()
          .withGroup("operator.tigera.io")
          .withVersion("v1")
          .withKind("Installation")
          .withPlural("installations")
          .withNamespaced(false)
          .build();

  private final KubernetesClient client;
  private final Runnable lookAgain;
  private @Nullable SharedIndexInformer<GenericKubernetesResource> installations;

  Tigera(KubernetesClient client, Runnable lookAgain) {
    this.client = client;
    this.lookAgain = lookAgain;
  }

  static boolean isOperator(Pod pod) {
    return Pods.workload(pod).equals("tigera-operator");
  }

  /**
   * Acts for a running operator. It throws until Installations are a known kind, and is then tried
   * again.
   */
  void operate(Pod operator) {
    if (installations == null) {
      if (Pods.containers(operator)
          .flatMap(container -> container.getArgs().stream())
          .anyMatch(arg -> arg.matches("--?manage-crds(=true)?"))) {
        Kube.manifests(client, Tigera.class, "installation-crd.yaml")
            .forEach(crd -> Kube.createIfAbsent(client, crd));
      }
      installations =
          client
              .genericKubernetesResources(INSTALLATIONS)
              .inform(Kube.onAnyChange(installation -> lookAgain.run()));
    }
    GenericKubernetesResource installation = installations.getStore().getByKey("default");
    if (installation == null || installation.isMarkedForDeletion()) {
      return;
    }
    for (HasMetadata object : Kube.manifests(client, Tigera.class, "calico.yaml")) {
      object.addOwnerReference(installation);
      Kube.createIfAbsent(client, object);
    }
  }
}
