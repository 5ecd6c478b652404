package dev.slipway.gateway.read;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;

/** The index as one caller may read it. */
public record VisibleResources(ResourceIndex index, Namespaces namespaces) {
  /** Whether the resource exists, and the caller may read it. */
  public boolean has(ResourceKey key) {
    return Kinds.named(key.kind()).isPresent()
        && namespaces.contains(key.namespace())
        && index.find(key).isPresent();
  }
}
