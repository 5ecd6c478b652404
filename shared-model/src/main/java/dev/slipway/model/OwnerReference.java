package dev.slipway.model;

/** The resource, in the same namespace, on whose behalf a child exists. */
public record OwnerReference(String kind, String name, String uid) {
  public ResourceKey keyIn(String namespace) {
    return new ResourceKey(kind, namespace, name);
  }
}
