package dev.slipway.model.event;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.ResourceKey;
import java.time.Instant;

/**
 * One thing that happened to a resource, as {@code slipway events} lists it.
 *
 * @param sequence rises with each event that is stored
 * @param reason one CamelCase word, for programs
 */
public record ResourceEvent(
    long sequence,
    Instant time,
    String kind,
    String namespace,
    String name,
    String uid,
    Type type,
    String reason,
    String message) {

  /** What sort of thing it was. */
  public enum Type {
    @JsonProperty("Ready")
    READY,
    @JsonProperty("Waiting")
    WAITING,
    @JsonProperty("Failed")
    FAILED,
    @JsonProperty("Held")
    HELD,
    @JsonProperty("Suspended")
    SUSPENDED,
    /** On an objective, a Rollout, or a release in a Fleet's stage. */
    @JsonProperty("Verdict")
    VERDICT,
    /** Of drift, or of a pool's member. */
    @JsonProperty("Heal")
    HEAL,
    @JsonProperty("Deleted")
    DELETED
  }

  public ResourceKey key() {
    return new ResourceKey(kind, namespace, name);
  }
}
