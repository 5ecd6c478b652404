package dev.slipway.addons.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.apply.ApplyRef;
import org.jspecify.annotations.Nullable;

/**
 * An object of a workload cluster.
 *
 * @param apiVersion null for whichever group has the kind
 * @param namespace it does not count for a kind that has none
 */
public record ObjectName(@Nullable String apiVersion, String kind, String namespace, String name) {

  /** The object that a manifest declares. */
  public static ObjectName of(JsonNode manifest, String defaultNamespace) {
    String namespace = manifest.at("/metadata/namespace").asText("");
    return new ObjectName(
        manifest.path("apiVersion").asText(),
        manifest.path("kind").asText(),
        namespace.isEmpty() ? defaultNamespace : namespace,
        manifest.at("/metadata/name").asText());
  }

  /** Its name in the graph and in apply results. */
  public ApplyRef ref() {
    return id().ref();
  }

  /** With its namespace, whether or not its kind has one. */
  public ObjectId id() {
    return new ObjectId(
        apiVersion == null ? "" : ObjectId.groupOf(apiVersion), kind, namespace, name);
  }

  /** Its kind with its group, as in {@code apps/Deployment} and {@code /Pod}. */
  public String groupKind() {
    return id().group() + "/" + kind;
  }
}
