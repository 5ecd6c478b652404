package dev.slipway.compatibility.surface;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.List;
import java.util.stream.Stream;

/** Compares two descriptions as the real check does: the earlier one goes through its listing. */
final class Planted {
  private Planted() {}

  static List<String> breaks(Stream<Element> released, Stream<Element> current) {
    String listing = new ListingWriter().write(Element.named("x").holding(released));
    return Breaks.between(
            ListingReader.read(List.of(listing)).get("x"), Element.named("x").holding(current))
        .stream()
        .map(each -> each.substring("x > ".length()))
        .toList();
  }

  /** Takes single quotes for double ones. */
  static ObjectNode json(String text) {
    return Json.read(text.replace('\'', '"'), ObjectNode.class);
  }
}
