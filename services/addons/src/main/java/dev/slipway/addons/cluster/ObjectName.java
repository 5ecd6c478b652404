package dev.slipway.addons.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.apply.ApplyRef;
import org.jspecify.annotations.Nullable;

/**
 * Names an object of a workload cluster.
 *
 * @param apiVersion null for whichever group has the kind
 * @param namespace ignored for a cluster-scoped kind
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

  /** How it is named in the step graph and in apply results. */
  public ApplyRef ref() {
    return id().ref();
  }

  /** The id includes the namespace, even for a cluster-scoped kind. */
  public ObjectId id() {
    return new ObjectId(
        apiVersion == null ? "" : ObjectId.groupOf(apiVersion), kind, namespace, name);
  }

  /** Its kind with its group, as in {@code apps/Deployment} and {@code /Pod}. */
  public String groupKind() {
    return id().group() + "/" + kind;
  }
}
