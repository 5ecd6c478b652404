package dev.slipway.reconciler.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;

/** A kind as one cluster serves it. */
public record ResourceType(String apiVersion, String kind, String plural, boolean namespaced) {
  public static final ResourceType NAMESPACE =
      new ResourceType("v1", "Namespace", "namespaces", false);
  public static final ResourceType AUTOSCALER =
      new ResourceType(
          "autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", true);

  static String root(String apiVersion) {
    return (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion;
  }

  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** The path of all its objects, in every namespace. */
  public String path() {
    return root(apiVersion) + "/" + plural;
  }

  public String path(ObjectId id) {
    String scope = namespaced ? "/namespaces/" + encode(id.namespace()) : "";
    return root(apiVersion) + scope + "/" + plural + "/" + encode(id.name());
  }

  public boolean isSecret() {
    return apiVersion.equals("v1") && kind.equals("Secret");
  }

  ObjectId idOf(JsonNode object) {
    JsonNode metadata = object.path("metadata");
    return new ObjectId(
        ObjectId.groupOf(apiVersion).intern(),
        kind,
        metadata.path("namespace").asText().intern(),
        metadata.path("name").asText());
  }
}
