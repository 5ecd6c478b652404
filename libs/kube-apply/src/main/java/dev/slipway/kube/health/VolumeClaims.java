package dev.slipway.kube.health;

import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;

/** Tells a claim that waits for its first Pod from one that is in trouble. */
public final class VolumeClaims {
  private static final ResourceType CLASS =
      new ResourceType("storage.k8s.io/v1", "StorageClass", "storageclasses", false);

  private VolumeClaims() {}

  /** Whether a claim that is not bound will stay so until a Pod uses it. If in doubt, no. */
  public static boolean awaitsConsumer(KubeApi api, ObjectId id) {
    try {
      return api.find(ResourceType.CLAIM.path(id))
          .filter(claim -> claim.at("/status/phase").asText().equals("Pending"))
          .filter(claim -> !claim.path("metadata").has("deletionTimestamp"))
          .filter(
              claim -> !claim.at("/metadata/annotations").has("volume.kubernetes.io/selected-node"))
          .map(claim -> claim.at("/spec/storageClassName").asText())
          .filter(name -> !name.isEmpty())
          // Classes are outside a tenant's namespaces, and it learns only this answer.
          .flatMap(name -> api.asSlipway().find(CLASS.path(CLASS.id("", name))))
          .filter(found -> found.path("volumeBindingMode").asText().equals("WaitForFirstConsumer"))
          .isPresent();
    } catch (ApiFailure failure) {
      failure.rethrowIfWholeCluster();
      return false;
    }
  }
}
