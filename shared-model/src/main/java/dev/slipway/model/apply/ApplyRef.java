package dev.slipway.model.apply;

import org.jspecify.annotations.Nullable;

/**
 * Names an item of a plan in its target's own words.
 *
 * @param name {@code namespace/name}, or the bare name for what has no namespace
 */
public record ApplyRef(String kind, @Nullable String group, String name) {
  public ApplyRef {
    group = group == null || group.isEmpty() ? null : group;
  }

  public static ApplyRef of(String kind, String name) {
    return new ApplyRef(kind, null, name);
  }

  public static ApplyRef of(
      String kind, @Nullable String group, @Nullable String namespace, String name) {
    return new ApplyRef(
        kind, group, namespace == null || namespace.isEmpty() ? name : namespace + "/" + name);
  }

  /**
   * Its identity within one apply. Two API groups may have a kind of one name, so the group counts.
   */
  public String key() {
    return kind + (group == null ? "" : "." + group) + "/" + name;
  }
}
