package dev.slipway.cli.importer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.stream.Stream;

/** A resource to be written. Its spec is completed in place, so it is equal only to itself. */
public final class ImportedSpec {
  private final String kind;
  private final String name;
  private final ObjectNode spec;
  private final Remarks remarks;

  public ImportedSpec(String kind, String name, ObjectNode spec, Remarks remarks) {
    this.kind = kind;
    this.name = name;
    this.spec = spec;
    this.remarks = remarks;
  }

  public String kind() {
    return kind;
  }

  public String name() {
    return name;
  }

  public ObjectNode spec() {
    return spec;
  }

  public Remarks remarks() {
    return remarks;
  }

  /** Sets a field, unless the value is empty or is the field's default. */
  public static void putText(ObjectNode target, String field, String value, String byDefault) {
    if (!value.isEmpty() && !value.equals(byDefault)) {
      target.put(field, value);
    }
  }

  /** Sets a field to a list or a mapping, unless that is empty. */
  public static void putAny(ObjectNode target, String field, Object value) {
    JsonNode tree = Json.tree(value);
    if (!tree.isEmpty()) {
      target.set(field, tree);
    }
  }

  ObjectNode document() {
    ObjectNode document = Json.object().put("apiVersion", "slipway.dev/v1alpha1").put("kind", kind);
    document.putObject("metadata").put("name", name);
    ObjectNode ordered = document.putObject("spec");
    Stream.of("clusterRef", "dependsOn")
        .filter(spec::has)
        .forEach(field -> ordered.set(field, spec.get(field)));
    ordered.setAll(spec);
    return document;
  }
}
