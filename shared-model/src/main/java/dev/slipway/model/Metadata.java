package dev.slipway.model;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stored resource's identity and bookkeeping. */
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
    List<OwnerReference> ownerReferences) {

  public boolean deleting() {
    return deletionTimestamp != null;
  }

  public Metadata withResourceVersion(String version) {
    return new Metadata(
        name,
        namespace,
        uid,
        generation,
        version,
        creationTimestamp,
        deletionTimestamp,
        labels,
        annotations,
        ownerReferences);
  }

  /** Deletion is a new generation, so no earlier status can be mistaken for its outcome. */
  public Metadata markedForDeletion(Instant now) {
    return new Metadata(
        name,
        namespace,
        uid,
        generation + 1,
        resourceVersion,
        creationTimestamp,
        now,
        labels,
        annotations,
        ownerReferences);
  }
}
