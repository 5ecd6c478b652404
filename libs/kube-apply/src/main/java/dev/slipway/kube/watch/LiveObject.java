package dev.slipway.kube.watch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.data.DataGuard;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.ManagedFields;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.health.TaskState;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that is kept of a live object: a few hundred bytes, whatever its size.
 *
 * @param manifestDigest of the manifest that was last applied to it
 * @param fields a digest of the names of the fields that Slipway owns; see {@link ManagedFields}
 * @param finalized whether a controller has work to do before it can go. What keeps a volume while
 *     it is in use does not count.
 * @param holds see {@link DataGuard#byItself}
 * @param secretValues a digest of a Secret's values, which must never leave memory
 * @param task null unless it runs once and ends
 */
@RecordBuilder
public record LiveObject(
    String uid,
    long version,
    long generation,
    OwnerMark owner,
    String manifestDigest,
    String fields,
    boolean editedByHand,
    Set<SyncOption> options,
    boolean deleting,
    boolean finalized,
    @Nullable String holds,
    @Nullable String secretValues,
    Health health,
    @Nullable TaskState task)
    implements LiveObjectBuilder.With {
  private static final int DIGEST_LENGTH = 16;

  public static LiveObject of(ResourceType type, ObjectNode object, FieldManager manager) {
    // The items of a list leave their type out.
    object.put("apiVersion", type.apiVersion()).put("kind", type.kind());
    JsonNode ours = manager.fields().ours(object);
    return new LiveObject(
        object.at("/metadata/uid").asText(),
        versionOf(object),
        object.at("/metadata/generation").asLong(),
        OwnerMark.of(object),
        OwnerMark.manifestDigest(object),
        Digests.of(ours).substring(0, DIGEST_LENGTH),
        manager.fields().editedByHand(object),
        SyncOption.of(object),
        object.path("metadata").has("deletionTimestamp"),
        object
            .at("/metadata/finalizers")
            .valueStream()
            .anyMatch(name -> !name.asText().matches("kubernetes.io/.*-protection")),
        DataGuard.byItself(object).orElse(null),
        type.isSecret() ? Digests.of(ourValues(object, ours)) : null,
        Health.of(object),
        TaskState.of(object));
  }

  /** For an object of an Application. */
  public static LiveObject of(ResourceType type, ObjectNode object) {
    return of(type, object, FieldManager.APPLICATION);
  }

  static long versionOf(JsonNode object) {
    return object.at("/metadata/resourceVersion").asLong();
  }

  /** Whether it asks never to be deleted. */
  public boolean kept() {
    return options.contains(SyncOption.KEEP);
  }

  /**
   * Whether a sync can ignore the change. Never after an edit by hand, since the next edit may undo
   * it.
   */
  boolean sameForSync(LiveObject other) {
    return !editedByHand && equals(other.withVersion(version));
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
