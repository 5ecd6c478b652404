package dev.slipway.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stored resource's identity and bookkeeping.
 *
 * @param name unique within its kind and namespace
 * @param namespace what it may refer to, and who may change it, goes by this
 * @param uid new each time that the name is used again
 * @param generation rises when the spec changes, and on a delete
 * @param resourceVersion changes with every write
 * @param creationTimestamp when it was first stored
 * @param deletionTimestamp set while it is being deleted
 * @param labels for selecting resources
 * @param annotations notes that Slipway keeps with it
 */
@RecordBuilder
public record Metadata(
    String name,
    String namespace,
    String uid,
    long generation,
    String resourceVersion,
    Instant creationTimestamp,
    @Nullable Instant deletionTimestamp,
    Map<String, String> labels,
    Map<String, String> annotations,
    List<OwnerReference> ownerReferences)
    implements MetadataBuilder.With {

  public boolean deleting() {
    return deletionTimestamp != null;
  }

  /** Deletion is a new generation, so no earlier status can be mistaken for its outcome. */
  public Metadata markedForDeletion(Instant now) {
    return withGeneration(generation + 1).withDeletionTimestamp(now);
  }
}
