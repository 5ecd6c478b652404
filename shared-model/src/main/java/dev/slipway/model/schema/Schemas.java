package dev.slipway.model.schema;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import java.util.List;
import java.util.function.Function;

/** JSON Schemas for whole documents. */
public final class Schemas {
  private static final String DRAFT = "http://json-schema.org/draft-07/schema#";

  private Schemas() {}

  /** For a file of one kind. */
  public static ObjectNode forEditors(Kind<?, ?> kind) {
    return titled("Slipway " + kind.name())
        .setAll(JsonSchemaWriter.INPUT.write(KindSchemas.manifest(kind)));
  }

  /** For a file of any resources and Secrets. */
  public static ObjectNode forEditors() {
    return titled("Slipway resources").setAll(orSecret(manifest()));
  }

  /** A resource of any kind that users write. */
  static ObjectNode manifest() {
    return byKind(
        Kinds.WRITTEN_BY_USERS, kind -> JsonSchemaWriter.INPUT.write(KindSchemas.manifest(kind)));
  }

  /** A Secret's own fields are Kubernetes', and are not described. */
  public static ObjectNode orSecret(ObjectNode byKind) {
    ObjectNode schema = byKind.deepCopy();
    schema.withArray("/properties/kind/enum").add("Secret");
    return schema;
  }

  /** Chooses by a document's kind. Unlike {@code oneOf}, that makes a fault name its field. */
  public static ObjectNode byKind(
      List<Kind<?, ?>> kinds, Function<Kind<?, ?>, ObjectNode> schemaOf) {
    ObjectNode schema = Json.object().put("type", "object");
    schema.putArray("required").add("kind");
    ArrayNode names = schema.withObject("/properties/kind").put("type", "string").putArray("enum");
    ArrayNode cases = schema.putArray("allOf");
    for (Kind<?, ?> kind : kinds) {
      names.add(kind.name());
      ObjectNode each = cases.addObject();
      each.withObject("/if/properties/kind").put("const", kind.name());
      each.withArray("/if/required").add("kind");
      each.set("then", schemaOf.apply(kind));
    }
    return schema;
  }

  /** One value, or a list of them. */
  public static ObjectNode oneOrMany(ObjectNode one) {
    ObjectNode schema = Json.object();
    schema.putObject("if").put("type", "array");
    schema.putObject("then").set("items", one);
    return schema.set("else", one);
  }

  /** Refers to a schema among the components of an OpenAPI or AsyncAPI document. */
  public static ObjectNode component(String name) {
    return Json.object().put("$ref", "#/components/schemas/" + name);
  }

  private static ObjectNode titled(String title) {
    return Json.object().put("$schema", DRAFT).put("title", title);
  }
}
