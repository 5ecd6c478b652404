package dev.slipway.reconciler.render;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.status.SourceReason;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds a Secret's value in the name of a chart's object. Case and punctuation do not count, since
 * charts change those to make a valid name.
 */
final class SecretNames {
  /** Anything shorter is in many names by chance. */
  private static final int SHORTEST = 4;

  private SecretNames() {}

  /** {@code known} gives the texts that are no secret. A value that is in one reveals nothing. */
  static void refuse(List<JsonNode> objects, Set<String> secrets, Supplier<Stream<String>> known) {
    List<String> names =
        objects.stream()
            .map(ObjectId::of)
            .map(id -> letters(id.namespace()) + " " + letters(id.name()))
            .toList();
    for (String secret : secrets) {
      String value = letters(secret);
      if (value.length() >= SHORTEST
          && names.stream().anyMatch(name -> name.contains(value))
          && known.get().noneMatch(text -> letters(text).contains(value))) {
        throw new SourceException(
            SourceReason.RENDER_FAILED,
            "The chart puts a Secret's value into an object's name, which statuses would show",
            "If the value is no secret, move it to the chart's values.");
      }
    }
  }

  private static String letters(String text) {
    return text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "");
  }
}
