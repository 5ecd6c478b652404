package dev.slipway.model.schema;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SpecVersion;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.event.Topics;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SchemasTest {
  private static final JsonSchemaFactory FACTORY =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7);
  private static final JsonSchema EDITORS = FACTORY.getSchema(Schemas.forEditors());

  @Test
  void theSchemaForEditorsIsValidDraft7() {
    assertThat(
            FACTORY
                .getSchema(SchemaLocation.of("classpath:draft-07/schema"))
                .validate(Schemas.forEditors()))
        .isEmpty();
  }

  @Test
  void theExamplesPass() throws IOException {
    try (Stream<Path> files =
        Files.list(Path.of(System.getProperty("slipway.checkout"), "docs/examples"))) {
      List<Path> examples = files.filter(file -> file.toString().endsWith(".yaml")).toList();
      assertThat(examples).isNotEmpty();
      for (Path file : examples) {
        for (Document document : Documents.read(Files.readString(file))) {
          assertThat(EDITORS.validate(document.content())).as(file.toString()).isEmpty();
        }
      }
    }
  }

  /** Each field of each kind in turn is left out, misspelt, and given a value of every sort. */
  @Test
  void theSchemaAndAdmissionAgreeOnEveryField() {
    JsonNode values =
        Json.read(
            "[null, true, 1, 0.5, \"\", \"x\", \"90s\", [], [1], {}, {\"x\": 1}]", JsonNode.class);
    for (Kind<?, ?> kind : Kinds.WRITTEN_BY_USERS) {
      TypeSchema outline = KindSchemas.writableSpec(kind);
      JsonSchema schema = FACTORY.getSchema(JsonSchemaWriter.INPUT.write(outline));
      JsonNode spec = sample(outline);
      assertThat(schema.validate(spec)).isEmpty();
      Consumer<String> agree =
          name ->
              assertThat(schema.validate(spec).isEmpty())
                  .as(() -> kind.name() + " " + name + " in " + spec)
                  .isEqualTo(StructureCheck.bind(spec, kind.specType(), Field.root()).isPresent());
      forEachField(
          outline,
          spec,
          (holder, name) -> {
            JsonNode original = holder.remove(name);
            agree.accept(name);
            holder.set(name + "x", original);
            agree.accept(name);
            holder.remove(name + "x");
            for (JsonNode value : values) {
              holder.set(name, value);
              agree.accept(name);
            }
            holder.set(name, original);
          });
    }
  }

  @Test
  void everyFieldThatUsersWriteHasADescription() {
    List<String> bare = new ArrayList<>();
    Kinds.WRITTEN_BY_USERS.forEach(
        kind -> collectBare(kind.name(), KindSchemas.writableSpec(kind), bare));

    assertThat(bare).as("fields that need a @param in their record's Javadoc").isEmpty();
  }

  @Test
  void descriptionsAreSentencesWithoutMarkup() {
    assertThat(
            Schemas.forEditors(Kinds.CLUSTER)
                .at("/properties/spec/properties/talosVersion/description")
                .asText())
        .isEqualTo("The Talos that nodes run; `v1.12` takes any patch release.");
    assertThat(AsyncApi.of(Topics.DEFAULT).toString()).doesNotContain("{@", "<p>", "<code>");
  }

  private static void collectBare(String path, TypeSchema outline, List<String> bare) {
    outline
        .innermost()
        .members()
        .forEach(
            (name, member) -> {
              if (member.summary().isEmpty()) {
                bare.add(path + "." + name);
              }
              collectBare(path + "." + name, member.type(), bare);
            });
  }

  private static void forEachField(
      TypeSchema outline, JsonNode value, BiConsumer<ObjectNode, String> visit) {
    if (outline.element() != null) {
      value.forEach(item -> forEachField(outline.element(), item, visit));
    }
    outline
        .members()
        .forEach(
            (name, member) -> {
              visit.accept((ObjectNode) value, name);
              forEachField(member.type(), value.get(name), visit);
            });
  }

  /** A value with every field set. */
  private static JsonNode sample(TypeSchema outline) {
    return Json.tree(
        switch (outline.form()) {
          case TEXT, ANY, TIME -> "text";
          case BOOLEAN -> true;
          case INTEGER, NUMBER -> 1;
          case DURATION -> "1h30m";
          case CHOICE -> outline.choices().keySet().iterator().next();
          case LIST -> List.of(sample(outline.element()));
          case MAP -> Map.of("key", sample(outline.element()));
          case RECORD, OBJECT ->
              outline.members().entrySet().stream()
                  .collect(toMap(Map.Entry::getKey, member -> sample(member.getValue().type())));
        });
  }
}
