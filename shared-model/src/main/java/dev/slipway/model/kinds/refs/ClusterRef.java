package dev.slipway.model.kinds.refs;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code clusterRef} names: {@code NAME}, or for a tenant {@code NAMESPACE/NAME}.
 *
 * @param namespace null for a cluster of the resource's own namespace
 */
public record ClusterRef(@Nullable String namespace, String name) {
  public static ClusterRef parse(String text) {
    int slash = text.indexOf('/');
    return new ClusterRef(slash < 0 ? null : text.substring(0, slash), text.substring(slash + 1));
  }

  public String namespaceOr(String own) {
    return namespace == null ? own : namespace;
  }

  public void check(Field field) {
    if (namespace != null) {
      Formats.namespace(namespace, field);
    }
    Formats.name(name, field);
  }
}
