package dev.slipway.reconciler.cluster;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import dev.slipway.model.apply.ApplyRef;

/**
 * An object's identity in a cluster, whatever the version of its API.
 *
 * @param group empty for the core group
 * @param namespace empty for an object that has none
 */
@JsonAutoDetect(isGetterVisibility = JsonAutoDetect.Visibility.NONE)
public record ObjectId(String group, String kind, String namespace, String name) {
  public static String groupOf(String apiVersion) {
    return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
  }

  public boolean isNamespace() {
    return group.isEmpty() && kind.equals("Namespace");
  }

  public boolean isDefinition() {
    return group.equals("apiextensions.k8s.io") && kind.equals("CustomResourceDefinition");
  }

  public boolean isVolumeClaim() {
    return group.isEmpty() && kind.equals("PersistentVolumeClaim");
  }

  /** Whether other objects cannot exist without it. */
  public boolean isFoundation() {
    return isNamespace() || isDefinition();
  }

  public ApplyRef ref() {
    return ApplyRef.of(kind, group, namespace, name);
  }

  @Override
  public String toString() {
    return kind + " " + ref().name();
  }
}
