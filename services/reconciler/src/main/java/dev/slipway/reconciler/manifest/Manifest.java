package dev.slipway.reconciler.manifest;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One declared object. It is kept as text, which takes a fraction of a tree's memory.
 *
 * @param namespace empty if it names none
 * @param origin where it is declared, for messages
 * @param digest of everything but a Secret's values, so it may be stored
 * @param secretValues the digest of a Secret's values, which must never leave memory
 * @param defines what it adds to the cluster, if it is a CustomResourceDefinition
 */
public record Manifest(
    String apiVersion,
    String kind,
    String namespace,
    String name,
    int wave,
    String origin,
    String json,
    String digest,
    @Nullable String secretValues,
    @Nullable Definition defines,
    @Nullable Hook hook) {

  /** A custom kind. */
  public record Definition(String group, String kind, boolean namespaced, Set<String> versions) {
    public boolean serves(Manifest object) {
      return kind.equals(object.kind())
          && versions.stream()
              .anyMatch(version -> object.apiVersion().equals(group + "/" + version));
    }
  }

  @Override
  public String toString() {
    return kind + " " + name + " of " + origin;
  }
}
