package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.TalosConfig;
import io.fabric8.zjsonpatch.CompatibilityFlags;
import io.fabric8.zjsonpatch.JsonPatch;
import java.util.EnumSet;
import java.util.List;

/** Applies RFC 6902 operations one by one, so that a failure names its own. */
final class ConfigPatches {
  private ConfigPatches() {}

  /** {@code field} is where the patches stand, for messages. */
  static JsonNode apply(JsonNode document, List<TalosConfig.Patch> patches, String field) {
    JsonNode patched = document;
    for (int index = 0; index < patches.size(); index++) {
      TalosConfig.Patch patch = patches.get(index);
      try {
        patched =
            JsonPatch.apply(
                Json.tree(List.of(patch)),
                patched,
                EnumSet.of(CompatibilityFlags.FORBID_REMOVE_MISSING_OBJECT));
      } catch (RuntimeException e) {
        // The library's message quotes the document, keys and all.
        throw new InvalidConfig(
            "%s[%s] (%s %s) fails: %s"
                .formatted(field, index, patch.op().wireName(), patch.path(), cause(patch)));
      }
    }
    return patched;
  }

  private static String cause(TalosConfig.Patch patch) {
    return switch (patch.op()) {
      case ADD -> "the config has no such place to add to; add its parent first";
      case REMOVE, REPLACE -> "the config has nothing at that path";
      case MOVE, COPY ->
          "the config has nothing at " + patch.from() + ", or no such place to add to";
      case TEST -> "the config has another value there, or none";
    };
  }
}
