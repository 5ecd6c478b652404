package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.support.KubeHelpers;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import org.jspecify.annotations.Nullable;

/**
 * Simulates the Tigera operator: while its Pod runs, the Installation named {@code default} gets
 * Calico's workloads.
 */
final class TigeraOperator {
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
  private final Runnable requestSync;
  private @Nullable SharedIndexInformer<GenericKubernetesResource> installations;

  TigeraOperator(KubernetesClient client, Runnable requestSync) {
    this.client = client;
    this.requestSync = requestSync;
  }

  static boolean isOperator(Pod pod) {
    return PodFacts.workload(pod).equals("tigera-operator");
  }

  /**
   * Acts for a running operator. It throws until Installations are a known kind, and is then tried
   * again.
   */
  void operate(Pod operator) {
    if (installations == null) {
      if (PodFacts.containers(operator)
          .flatMap(container -> container.getArgs().stream())
          .anyMatch(arg -> arg.matches("--?manage-crds(=true)?"))) {
        KubeHelpers.manifests(client, TigeraOperator.class, "installation-crd.yaml")
            .forEach(crd -> KubeHelpers.createIfAbsent(client, crd));
      }
      installations =
          client
              .genericKubernetesResources(INSTALLATIONS)
              .inform(KubeHelpers.onAnyChange(installation -> requestSync.run()));
    }
    GenericKubernetesResource installation = installations.getStore().getByKey("default");
    if (installation == null || installation.isMarkedForDeletion()) {
      return;
    }
    for (HasMetadata object : KubeHelpers.manifests(client, TigeraOperator.class, "calico.yaml")) {
      object.addOwnerReference(installation);
      KubeHelpers.createIfAbsent(client, object);
    }
  }
}
