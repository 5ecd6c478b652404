package dev.slipway.model.kinds.refs;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import java.util.regex.Pattern;

/**
 * One key of a Secret in the management cluster, in the namespace of the resource that refers to
 * it.
 *
 * @param name the Secret's name
 * @param key the key within its data
 */
public record SecretKeyRef(String name, String key) {
  private static final Pattern KEY = Pattern.compile("[-._a-zA-Z0-9]{1,253}");

  public void check(Field ref) {
    Formats.objectName(name, ref.at("name"));
    ref.at("key").require(KEY.matcher(key).matches(), "must be letters, digits, '-', '_' or '.'");
  }
}
