package dev.slipway.reconciler.manifest;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.yaml.Document;
import java.util.Arrays;
import java.util.Map;

/** A document with the name of where it stands, so that a fault can point at a line and a field. */
record Place(String file, Document document) {
  JsonNode content() {
    return document.content();
  }

  Place at(String pointer) {
    return new Place(file, document.at(pointer));
  }

  String describe(String... field) {
    JsonPointer pointer = JsonPointer.empty();
    for (String step : field) {
      pointer = pointer.appendProperty(step);
    }
    int line = document.lineOf(pointer.toString());
    return line == 0 ? file : file + ":" + line;
  }

  SourceFault fault(String problem, String... field) {
    return SourceFault.invalid(describe(field) + ": " + String.join(".", field) + " " + problem);
  }

  /** Checks that a field, if present, maps keys to text. */
  void requireTextMap(String... field) {
    JsonNode map = content().at("/" + String.join("/", field));
    if (!map.isObject() && !map.isMissingNode() && !map.isNull()) {
      throw fault("must be a map", field);
    }
    for (Map.Entry<String, JsonNode> entry : map.properties()) {
      if (!entry.getValue().isTextual() && !entry.getValue().isNull()) {
        String[] path = Arrays.copyOf(field, field.length + 1);
        path[field.length] = entry.getKey();
        throw fault("must be text; put its value in quotes", path);
      }
    }
  }
}
