package dev.slipway.kube.apply;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.fields.FieldPointers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds live fields to reset when the API server refuses to merge a manifest into its object. */
final class FieldResets {
  private FieldResets() {}

  /**
   * Copies of the live object in which the refused fields are as the manifest has them, then their
   * parents, and so on up. The server names one of two fields that exclude each other, and that may
   * be the manifest's own.
   */
  static Stream<ObjectNode> smallestFirst(
      ObjectNode live, ObjectNode manifest, List<String> refused) {
    List<ObjectNode> resets = new ArrayList<>();
    List<JsonPointer> fields =
        refused.stream()
            .filter(path -> !path.startsWith("metadata"))
            .map(path -> JsonPointer.compile("/" + path.replace("]", "").replaceAll("[.\\[]", "/")))
            .toList();
    while (!fields.isEmpty()) {
      ObjectNode reset = live.deepCopy();
      fields.forEach(
          field ->
              FieldPointers.set(
                  reset, field, manifest.at(FieldPointers.counterpart(live, field, manifest))));
      resets.add(reset);
      fields = fields.stream().map(JsonPointer::head).filter(parent -> !parent.matches()).toList();
    }
    return resets.stream();
  }
}
