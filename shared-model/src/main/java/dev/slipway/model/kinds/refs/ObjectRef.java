package dev.slipway.model.kinds.refs;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;

/**
 * An object of the management cluster.
 *
 * @param name its name
 * @param namespace its namespace
 */
public record ObjectRef(String name, String namespace) {
  public void check(Field ref) {
    Formats.objectName(name, ref.at("name"));
    Formats.namespace(namespace, ref.at("namespace"));
  }
}
