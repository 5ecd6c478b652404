package dev.slipway.kube.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;

/** A kind as one cluster serves it. */
public record ResourceType(String apiVersion, String kind, String plural, boolean namespaced) {
  public static final ResourceType NAMESPACE =
      new ResourceType("v1", "Namespace", "namespaces", false);
  public static final ResourceType NODE = new ResourceType("v1", "Node", "nodes", false);
  public static final ResourceType POD = new ResourceType("v1", "Pod", "pods", true);
  public static final ResourceType EVENT = new ResourceType("v1", "Event", "events", true);
  public static final ResourceType SECRET = new ResourceType("v1", "Secret", "secrets", true);
  public static final ResourceType CLAIM =
      new ResourceType("v1", "PersistentVolumeClaim", "persistentvolumeclaims", true);
  public static final ResourceType DEFINITION =
      new ResourceType(
          "apiextensions.k8s.io/v1",
          "CustomResourceDefinition",
          "customresourcedefinitions",
          false);
  public static final ResourceType AUTOSCALER =
      new ResourceType(
          "autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", true);

  static String root(String apiVersion) {
    return (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion;
  }

  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** The path of all its objects, in every namespace. */
  public String path() {
    return root(apiVersion) + "/" + plural;
  }

  /** The path of its objects in one namespace; for an empty name, in all. */
  public String pathIn(String namespace) {
    return namespaced && !namespace.isEmpty()
        ? root(apiVersion) + "/namespaces/" + encode(namespace) + "/" + plural
        : path();
  }

  public String path(ObjectId id) {
    return pathIn(id.namespace()) + "/" + encode(id.name());
  }

  /** The namespace does not count for a kind that has none. */
  public ObjectId id(String namespace, String name) {
    return new ObjectId(ObjectId.groupOf(apiVersion), kind, namespaced ? namespace : "", name);
  }

  public boolean isSecret() {
    return apiVersion.equals("v1") && kind.equals("Secret");
  }

  public ObjectId idOf(JsonNode object) {
    JsonNode metadata = object.path("metadata");
    return new ObjectId(
        ObjectId.groupOf(apiVersion).intern(),
        kind,
        metadata.path("namespace").asText().intern(),
        metadata.path("name").asText());
  }
}
