package dev.slipway.kube.fields;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.ResourceKey;
import java.util.List;

/**
 * The Application that an object belongs to, as marked on the object.
 *
 * @param name {@code namespace/name}, for people; only the uid decides
 */
public record OwnerMark(String uid, String name) {
  public static final String LABEL = "slipway.dev/application-uid";
  private static final String NAME_ANNOTATION = "slipway.dev/application";
  private static final String DIGEST_ANNOTATION = "slipway.dev/manifest-digest";

  public static OwnerMark of(ResourceKey application, String uid) {
    return new OwnerMark(uid, application.namespace() + "/" + application.name());
  }

  /** The uid is empty if the object has no mark. */
  public static OwnerMark of(JsonNode object) {
    JsonNode metadata = object.path("metadata");
    return new OwnerMark(
        metadata.path("labels").path(LABEL).asText().intern(),
        metadata.path("annotations").path(NAME_ANNOTATION).asText().intern());
  }

  public static String manifestDigest(JsonNode object) {
    return object.path("metadata").path("annotations").path(DIGEST_ANNOTATION).asText();
  }

  public boolean is(OwnerMark other) {
    return uid.equals(other.uid);
  }

  /** Makes a declared object into what is sent to the cluster. */
  public ObjectNode mark(ObjectNode object, ObjectId id, String digest) {
    ObjectNode metadata = object.withObjectProperty("metadata");
    metadata.remove("namespace");
    if (!id.namespace().isEmpty()) {
      metadata.put("namespace", id.namespace());
    }
    metadata.withObjectProperty("labels").put(LABEL, uid);
    metadata
        .withObjectProperty("annotations")
        .put(NAME_ANNOTATION, name)
        .put(DIGEST_ANNOTATION, digest);
    return object;
  }

  public static void unmark(ObjectNode object) {
    ObjectNode metadata = object.withObjectProperty("metadata");
    metadata.withObjectProperty("labels").remove(LABEL);
    metadata.withObjectProperty("annotations").remove(List.of(NAME_ANNOTATION, DIGEST_ANNOTATION));
  }
}
