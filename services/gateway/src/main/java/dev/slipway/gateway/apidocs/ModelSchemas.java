package dev.slipway.gateway.apidocs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Action;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.admission.Page;
import dev.slipway.model.event.WatchEvent;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.JsonSchemaWriter;
import dev.slipway.model.schema.KindSchemas;
import dev.slipway.model.schema.Schemas;
import dev.slipway.model.schema.TypeSchema;
import io.smallrye.openapi.api.SmallRyeOpenAPI;
import java.io.ByteArrayInputStream;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Map;
import org.eclipse.microprofile.openapi.models.media.Schema;

/** The schemas of the OpenAPI document by name, written as the model writes them for editors. */
final class ModelSchemas {
  private final ObjectNode document = Json.object().put("openapi", "3.1.0");
  private final ObjectNode schemas = document.withObject("/components/schemas");

  /** Starts with the schemas that depend on the kinds, and those that annotations refer to. */
  ModelSchemas() {
    Kinds.ALL.forEach(
        kind ->
            schemas.set(kind.name(), JsonSchemaWriter.OUTPUT.write(KindSchemas.resource(kind))));
    Kinds.WRITTEN_BY_USERS.forEach(
        kind ->
            schemas.set(
                kind.name() + "Manifest",
                JsonSchemaWriter.INPUT.write(KindSchemas.manifest(kind))));
    schemas.set("Resource", Schemas.byKind(Kinds.ALL, kind -> Schemas.component(kind.name())));
    ObjectNode manifest =
        Schemas.byKind(Kinds.WRITTEN_BY_USERS, kind -> Schemas.component(kind.name() + "Manifest"));
    schemas.set("Manifest", manifest);
    schemas.set("ManifestOrSecret", Schemas.orSecret(manifest));
    schemas.set("Documents", Schemas.oneOrMany(Schemas.component("ManifestOrSecret")));
    schemas.set(
        "Plural",
        output(String.class).set("enum", Json.tree(Kinds.ALL.stream().map(Kind::plural).toList())));
    schemas.set("Verb", output(Action.Verb.class));
    schemas.set("Duration", output(Duration.class));
    schemas.set(
        "WatchStream",
        output(String.class).put("description", "The data of each event is a WatchEvent."));
    schemas.set("WatchEvent", output(WatchEvent.class));
    schemas.withObject("/WatchEvent/properties").set("object", Schemas.component("Resource"));
  }

  /** Adds the schema of a record that a route returns, or of a Page or List. Returns its name. */
  String addOutput(Type type) {
    if (type instanceof ParameterizedType container) {
      Class<?> raw = (Class<?>) container.getRawType();
      String item = addOutput(container.getActualTypeArguments()[0]);
      ObjectNode schema = output(raw == Page.class ? raw : container);
      schema
          .withObject(raw == Page.class ? "/properties/items" : "")
          .set("items", Schemas.component(item));
      // Generated clients know a page of apply results by the shorter name.
      return add(item.replace("ApplyResult", "Result") + raw.getSimpleName(), schema);
    }
    String name = ((Class<?>) type).getSimpleName();
    return schemas.has(name) ? name : add(name, output(type));
  }

  /** Adds the schema of a record that a route takes as its body. Returns its name. */
  String addInput(Class<?> type) {
    return add(type.getSimpleName(), JsonSchemaWriter.INPUT.write(TypeSchema.of(type)));
  }

  Map<String, Schema> toOpenApi() {
    return SmallRyeOpenAPI.builder()
        .enableAnnotationScan(false)
        .enableModelReader(false)
        .enableStandardFilter(false)
        .enableStandardStaticFiles(false)
        .withCustomStaticFile(() -> new ByteArrayInputStream(Json.bytes(document)))
        .build()
        .model()
        .getComponents()
        .getSchemas();
  }

  private String add(String name, ObjectNode schema) {
    schemas.set(name, schema);
    return name;
  }

  private static ObjectNode output(Type type) {
    return JsonSchemaWriter.OUTPUT.write(TypeSchema.of(type));
  }
}
