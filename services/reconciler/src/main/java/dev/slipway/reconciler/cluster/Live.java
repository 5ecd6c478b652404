package dev.slipway.reconciler.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.health.Health;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.reconciler.manifest.SyncAnnotations;
import org.jspecify.annotations.Nullable;

/**
 * All that is kept of a live object: a few hundred bytes, whatever its size.
 *
 * @param manifestDigest of the manifest that was last applied to it
 * @param fields a digest of the names of the fields that Slipway owns; see {@link ManagedFields}
 * @param kept whether it asks never to be deleted
 * @param secretValues a digest of a Secret's values, which must never leave memory
 */
public record Live(
    String uid,
    long version,
    long generation,
    Owner owner,
    String manifestDigest,
    String fields,
    boolean editedByHand,
    boolean kept,
    @Nullable String secretValues,
    Health health) {
  private static final int DIGEST_LENGTH = 16;

  public static Live of(ResourceType type, ObjectNode object) {
    // The items of a list leave their type out.
    object.put("apiVersion", type.apiVersion()).put("kind", type.kind());
    JsonNode ours = ManagedFields.ours(object);
    return new Live(
        object.at("/metadata/uid").asText(),
        versionOf(object),
        object.at("/metadata/generation").asLong(),
        Owner.of(object),
        Owner.manifestDigest(object),
        Digests.of(ours).substring(0, DIGEST_LENGTH),
        ManagedFields.editedByHand(object),
        SyncAnnotations.keeps(object),
        type.isSecret() ? Digests.of(ourValues(object, ours)) : null,
        Health.of(object));
  }

  static long versionOf(JsonNode object) {
    return object.at("/metadata/resourceVersion").asLong();
  }

  /** Whether a sync has no need to look. An edit on top of an edit may be its undoing. */
  boolean looksLike(Live other) {
    return !editedByHand
        && equals(
            new Live(
                other.uid,
                version,
                other.generation,
                other.owner,
                other.manifestDigest,
                other.fields,
                other.editedByHand,
                other.kept,
                other.secretValues,
                other.health));
  }

  @Override
  public String toString() {
    return "Live[" + uid + "]";
  }

  private static ObjectNode ourValues(JsonNode secret, JsonNode ours) {
    ObjectNode values = Json.object();
    secret
        .path("data")
        .forEachEntry(
            (key, value) -> {
              if (ours.path("f:data").has("f:" + key)) {
                values.put(key, value.asText(""));
              }
            });
    return values;
  }
}
