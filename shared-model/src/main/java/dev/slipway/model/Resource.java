package dev.slipway.model;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** A resource as readers get it: its spec beside its owner's latest status. */
public record Resource(
    String apiVersion, String kind, Metadata metadata, JsonNode spec, Status status) {

  public static Resource of(Desired desired, @Nullable Status status) {
    return new Resource(
        desired.apiVersion(),
        desired.kind(),
        desired.metadata(),
        desired.spec(),
        status != null ? status : Status.unobserved(desired));
  }

  public ResourceKey key() {
    return new ResourceKey(kind, metadata.namespace(), metadata.name());
  }

  /** The status is about the current generation. */
  public boolean observed() {
    return status.observedGeneration() == metadata.generation();
  }

  /** Ready for the current generation, not for an earlier one. */
  public boolean ready() {
    return status.readyAt(metadata.generation());
  }
}
