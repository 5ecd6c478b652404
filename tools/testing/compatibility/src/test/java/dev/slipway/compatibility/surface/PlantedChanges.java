package dev.slipway.compatibility.surface;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.List;
import java.util.stream.Stream;

/** Compares two descriptions as the real check does: the earlier one goes through its listing. */
final class PlantedChanges {
  private PlantedChanges() {}

  static List<String> breaks(Stream<ApiElement> released, Stream<ApiElement> current) {
    String listing = new BaselineWriter().write(ApiElement.named("x").withParts(released));
    return BreakingChanges.between(
            BaselineReader.read(List.of(listing)).get("x"),
            ApiElement.named("x").withParts(current))
        .stream()
        .map(each -> each.substring("x > ".length()))
        .toList();
  }

  /** Takes single quotes for double ones. */
  static ObjectNode json(String text) {
    return Json.read(text.replace('\'', '"'), ObjectNode.class);
  }
}
