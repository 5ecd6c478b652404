package dev.slipway.kube.api;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.apply.ApplyRef;

/**
 * An object's identity in a cluster, whatever the version of its API.
 *
 * @param group empty for the core group
 * @param namespace empty for an object that has none
 */
@JsonAutoDetect(isGetterVisibility = JsonAutoDetect.Visibility.NONE)
public record ObjectId(String group, String kind, String namespace, String name) {
  /** For a live object, or a manifest that names its namespace if it has one. */
  public static ObjectId of(JsonNode object) {
    return new ObjectId(
        groupOf(object.path("apiVersion").asText()),
        object.path("kind").asText(),
        object.at("/metadata/namespace").asText(""),
        object.at("/metadata/name").asText());
  }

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

  public boolean isSecret() {
    return group.isEmpty() && kind.equals("Secret");
  }

  public boolean isSecretOrConfigMap() {
    return isSecret() || kind.equals("ConfigMap");
  }

  /** Whether its kind is not built into Kubernetes, so that an operator may manage it. */
  public boolean isCustom() {
    return group.contains(".") && !group.endsWith(".k8s.io");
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
