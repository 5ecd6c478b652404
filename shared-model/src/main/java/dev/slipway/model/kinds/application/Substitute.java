package dev.slipway.model.kinds.application;

import dev.slipway.model.Field;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Variables for {@code ${NAME}} and {@code ${NAME:=default}}, as Flux has them. One that has
 * neither a value nor a default is an error.
 *
 * @param values variables that are no secret; they win over those of Secrets
 * @param from Secrets whose keys are variables; later ones win
 */
public record Substitute(Map<String, String> values, List<SourceSecretRef> from) {
  public static void check(@Nullable Substitute given, Field substitute) {
    if (given == null) {
      return;
    }
    for (String name : given.values.keySet()) {
      substitute
          .at("values")
          .at(name)
          .require(
              name.matches("[A-Za-z_]\\w*"),
              "must be named with letters, digits and '_', and not start with a digit");
    }
    substitute.at("from").each(given.from, SourceSecretRef::check);
  }
}
