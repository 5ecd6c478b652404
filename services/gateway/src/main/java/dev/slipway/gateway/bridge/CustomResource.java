package dev.slipway.gateway.bridge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import jakarta.ws.rs.DELETE;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A custom resource, as the bridge reads it.
 *
 * @param manifest what it asks Slipway to store
 * @param deletion the value of its annotation {@link #DELETE}
 * @param status what the bridge last wrote
 */
record CustomResource(
    ResourceKey key,
    String uid,
    long generation,
    JsonNode manifest,
    @Nullable String deletion,
    JsonNode status) {
  static final String DELETE = "slipway.dev/delete";

  // This annotation is dropped, since it repeats the whole spec.
  private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

  static CustomResource of(String kind, GenericKubernetesResource object) {
    ObjectMeta metadata = object.getMetadata();
    JsonNode body = Json.tree(object.getAdditionalProperties());
    Map<String, String> annotations = new TreeMap<>(metadata.getAnnotations());
    annotations.remove(LAST_APPLIED);
    String deletion = annotations.remove(DELETE);
    ObjectNode manifest = Json.object().put("apiVersion", Kind.API_VERSION).put("kind", kind);
    ObjectNode given =
        manifest
            .putObject("metadata")
            .put("name", metadata.getName())
            .put("namespace", metadata.getNamespace());
    given.set("labels", Json.tree(metadata.getLabels()));
    given.set("annotations", Json.tree(annotations));
    // Unknown fields are passed on too, so that admission refuses them by name.
    body.properties().stream()
        .filter(field -> !field.getKey().equals("status"))
        .forEach(field -> manifest.set(field.getKey(), field.getValue()));
    return new CustomResource(
        new ResourceKey(kind, metadata.getNamespace(), metadata.getName()),
        metadata.getUid(),
        metadata.getGeneration(),
        manifest,
        deletion,
        body.path("status"));
  }

  /** A digest of all that a user writes. The status is not part of it. */
  String digest() {
    return Digests.of(
        List.of(uid, generation, manifest, deletion == null ? List.of() : List.of(deletion)));
  }
}
