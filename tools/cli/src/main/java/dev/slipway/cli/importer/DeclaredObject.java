package dev.slipway.cli.importer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.kinds.application.Exclusion;
import java.util.Set;

/**
 * A Kubernetes object of the repository.
 *
 * @param text as kustomize wrote it, which is what variables are expanded in; otherwise empty
 */
public record DeclaredObject(String file, JsonNode json, String text) {
  private static final Set<String> HEALTHY_AT_ONCE =
      Set.of(
          "Namespace",
          "ConfigMap",
          "Secret",
          "ServiceAccount",
          "Role",
          "RoleBinding",
          "ClusterRole",
          "ClusterRoleBinding",
          "CustomResourceDefinition",
          "NetworkPolicy",
          "LimitRange",
          "ResourceQuota",
          "PriorityClass",
          "StorageClass",
          "IngressClass",
          "RuntimeClass",
          "PodDisruptionBudget",
          "Service");

  public String group() {
    return json.path("apiVersion").asText().replaceFirst("/?[^/]*$", "");
  }

  public String kind() {
    return json.path("kind").asText();
  }

  public String namespace() {
    return json.at("/metadata/namespace").asText("");
  }

  public String name() {
    return json.at("/metadata/name").asText("");
  }

  public String annotation(String key) {
    return json.at("/metadata/annotations").path(key).asText();
  }

  public String label(String key) {
    return json.at("/metadata/labels").path(key).asText();
  }

  public boolean is(String group, String kind) {
    return kind().equals(kind) && group().equals(group);
  }

  public boolean isObject() {
    return json.path("apiVersion").isTextual() && json.path("kind").isTextual();
  }

  /** Whether it needs no controller to be healthy, so that waiting for it cannot deadlock. */
  public boolean isHealthyAtOnce() {
    return HEALTHY_AT_ONCE.contains(kind())
        && (!group().contains(".") || group().endsWith(".k8s.io"))
        && !json.at("/spec/type").asText().equals("LoadBalancer");
  }

  /** The rule that matches this object alone. */
  public Exclusion identity() {
    return new Exclusion(
        group().isEmpty() ? null : group(),
        kind(),
        namespace().isEmpty() ? null : namespace(),
        name());
  }

  /** Such as {@code HelmRelease shop/web}. */
  public String title() {
    return title(kind(), namespace(), name());
  }

  public static String title(String kind, String namespace, String name) {
    return kind + " " + (namespace.isEmpty() ? "" : namespace + "/") + name;
  }
}
