package dev.slipway.gateway.read;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.Optional;

/** The index as one caller may read it. */
public record VisibleResources(ResourceIndex index, Namespaces namespaces) {
  /** Whether the resource exists, and the caller may read it. */
  public boolean has(ResourceKey key) {
    return find(key).isPresent();
  }

  public Optional<IndexedResource> find(ResourceKey key) {
    return Kinds.named(key.kind()).isPresent() && namespaces.contains(key.namespace())
        ? index.find(key)
        : Optional.empty();
  }
}
