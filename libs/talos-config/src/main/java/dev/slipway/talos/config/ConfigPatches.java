package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.fge.jsonpatch.JsonPatch;
import com.github.fge.jsonpatch.JsonPatchException;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.cluster.TalosConfig;
import java.io.IOException;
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
        patched = JsonPatch.fromJson(Json.tree(List.of(patch))).apply(patched);
      } catch (JsonPatchException | IOException | RuntimeException e) {
        // The library's message may quote the document.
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
