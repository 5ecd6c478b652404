package dev.slipway.model.kinds.refs;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import org.jspecify.annotations.Nullable;

/**
 * A whole Secret of the management cluster, in the namespace of the Application.
 *
 * @param name the Secret's name
 */
public record SourceSecretRef(String name) {
  public static void check(@Nullable SourceSecretRef ref, Field field) {
    if (ref != null) {
      Formats.objectName(ref.name(), field.at("name"));
    }
  }
}
