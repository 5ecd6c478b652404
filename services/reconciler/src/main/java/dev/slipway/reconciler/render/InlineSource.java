package dev.slipway.reconciler.render;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.status.SourceReason;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Optional;

/**
 * Reads the objects that stand in the spec. A Secret there is a stub, whose values are in the
 * management cluster.
 */
final class InlineSource {
  private static final int REVISION_LENGTH = 12;

  private InlineSource() {}

  static String revision(List<ObjectNode> objects) {
    return "inline-" + Digests.of(objects).substring(0, REVISION_LENGTH);
  }

  static List<Manifest> read(
      List<ObjectNode> objects,
      ManagementCluster management,
      String namespace,
      SourceLimits limits) {
    ManifestParser manifests = new ManifestParser(limits);
    for (int i = 0; i < objects.size(); i++) {
      String origin = "spec.source.inline[" + i + "]";
      manifests.addObject(
          origin, withSecrets(objects.get(i).deepCopy(), management, namespace, origin));
    }
    return manifests.list();
  }

  private static JsonNode withSecrets(
      JsonNode object, ManagementCluster management, String namespace, String origin) {
    JsonNode movedTo = object.at("/metadata/annotations").path(ApplicationSpec.MOVED_TO_ANNOTATION);
    if (movedTo.isTextual() && !object.has("data") && !object.has("stringData")) {
      JsonNode secret = fetch(management, namespace, movedTo.asText(), origin);
      requireSameSecret(secret, object, origin);
      return secret;
    }
    if (object.path("kind").asText().endsWith("List")
        && object.get("items") instanceof ArrayNode items) {
      for (int i = 0; i < items.size(); i++) {
        items.set(
            i, withSecrets(items.get(i), management, namespace, origin + ".items[" + i + "]"));
      }
    }
    return object;
  }

  private static JsonNode fetch(
      ManagementCluster management, String namespace, String name, String origin) {
    String where = origin + " is kept in the management cluster's Secret " + name;
    Optional<String> json;
    try {
      json =
          management.secretValue(
              namespace, new SecretKeyRef(name, ApplicationSpec.MOVED_OBJECT_KEY));
    } catch (KubernetesClientException e) {
      throw SourceException.unavailable(
          where + ", which cannot be read now",
          "Check that the management cluster's API server answers.");
    }
    try {
      return Json.read(json.orElseThrow(() -> lost(where + ", which is gone")), JsonNode.class);
    } catch (IllegalArgumentException e) {
      throw lost(where + ", which is damaged");
    }
  }

  private static void requireSameSecret(JsonNode fetched, JsonNode stub, String origin) {
    if (!fetched.path("kind").asText().equals("Secret")
        || !fetched.at("/metadata/name").equals(stub.at("/metadata/name"))) {
      throw lost(origin + " refers to the values of another object");
    }
  }

  private static SourceException lost(String message) {
    return new SourceException(SourceReason.SECRET_MISSING, message);
  }
}
