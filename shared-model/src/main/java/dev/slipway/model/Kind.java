package dev.slipway.model;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A kind of resource.
 *
 * @param <S> its spec
 * @param <D> what its status holds beside the common fields
 */
public record Kind<S extends Spec, D>(
    String name, String plural, Author author, Class<S> specType, Class<D> detailsType) {
  public static final String API_VERSION = "slipway.dev/v1alpha1";

  /** Who writes resources of a kind. */
  public enum Author {
    USER,
    SLIPWAY
  }

  public ResourceKey key(String namespace, String resourceName) {
    return new ResourceKey(name, namespace, resourceName);
  }

  public S readSpec(JsonNode spec) {
    return Json.read(spec, specType);
  }

  public D readDetails(Status status) {
    return Json.read(status.details(), detailsType);
  }
}
