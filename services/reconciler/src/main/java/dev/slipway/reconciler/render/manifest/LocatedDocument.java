package dev.slipway.reconciler.render.manifest;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.yaml.Document;
import dev.slipway.reconciler.source.SourceException;
import java.util.Arrays;
import java.util.Map;

/** A YAML document and its file, so that an error can name a line and a field. */
record LocatedDocument(String file, Document document) {
  JsonNode content() {
    return document.content();
  }

  LocatedDocument at(String pointer) {
    return new LocatedDocument(file, document.at(pointer));
  }

  String describe(String... field) {
    JsonPointer pointer = JsonPointer.empty();
    for (String step : field) {
      pointer = pointer.appendProperty(step);
    }
    int line = document.lineOf(pointer.toString());
    return line == 0 ? file : file + ":" + line;
  }

  SourceException fault(String problem, String... field) {
    return SourceException.invalid(
        describe(field) + ": " + String.join(".", field) + " " + problem);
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
