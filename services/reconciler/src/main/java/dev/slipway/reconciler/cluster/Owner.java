package dev.slipway.reconciler.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.reconciler.manifest.Manifest;

/**
 * The Application that an object belongs to, as marked on the object.
 *
 * @param name {@code namespace/name}, for people; only the uid decides
 */
public record Owner(String uid, String name) {
  public static final String LABEL = "slipway.dev/application-uid";
  private static final String NAME_ANNOTATION = "slipway.dev/application";
  private static final String DIGEST_ANNOTATION = "slipway.dev/manifest-digest";

  /** The uid is empty if the object has no mark. */
  public static Owner of(JsonNode object) {
    JsonNode metadata = object.path("metadata");
    return new Owner(
        metadata.path("labels").path(LABEL).asText().intern(),
        metadata.path("annotations").path(NAME_ANNOTATION).asText().intern());
  }

  static String manifestDigest(JsonNode object) {
    return object.path("metadata").path("annotations").path(DIGEST_ANNOTATION).asText();
  }

  public boolean is(Owner other) {
    return uid.equals(other.uid);
  }

  /** What is sent to the cluster for a manifest. */
  public ObjectNode marked(Manifest manifest, ObjectId id) {
    ObjectNode object = Json.read(manifest.json(), ObjectNode.class);
    ObjectNode metadata = object.withObjectProperty("metadata");
    metadata.remove("namespace");
    if (!id.namespace().isEmpty()) {
      metadata.put("namespace", id.namespace());
    }
    metadata.withObjectProperty("labels").put(LABEL, uid);
    metadata
        .withObjectProperty("annotations")
        .put(NAME_ANNOTATION, name)
        .put(DIGEST_ANNOTATION, manifest.digest());
    return object;
  }
}
