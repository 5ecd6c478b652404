package dev.slipway.model.event;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;

/** The status of the resource with this uid. */
public record StatusUpdate(String kind, String namespace, String name, String uid, Status status) {
  public static StatusUpdate of(ResourceKey key, String uid, Status status) {
    return new StatusUpdate(key.kind(), key.namespace(), key.name(), uid, status);
  }

  public ResourceKey key() {
    return new ResourceKey(kind, namespace, name);
  }
}
