package dev.slipway.model;

import java.util.Optional;

/** Names a resource. Its text form, {@code Kind/namespace/name}, is the key on every topic. */
public record ResourceKey(String kind, String namespace, String name) {

  public static Optional<ResourceKey> parse(String text) {
    String[] parts = text.split("/", -1);
    return parts.length == 3
        ? Optional.of(new ResourceKey(parts[0], parts[1], parts[2]))
        : Optional.empty();
  }

  @Override
  public String toString() {
    return kind + "/" + namespace + "/" + name;
  }
}
