package dev.slipway.model.admission;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.fuzz.Fuzz;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Walks the records of the specs, so that a new field and its rules are fuzzed unasked. */
class ValidationFuzzTest {
  private static final String[] WORDS = {
    "web",
    "v1.12.6",
    "10.0.0.0/16",
    "https://example.com/a/b.git",
    "git@example.com:a/b",
    "8Gi",
    "0 * * * *",
    "up{a=\"${pods}\"}",
    "/var/a",
    "a: b",
    "Europe/Berlin",
    "example.com/a:1.2",
    ">=1.2"
  };

  @Test
  void anySpecIsRefusedOrPassesAgainAsItIsStored() throws IOException {
    List<JsonNode> examples = examples();
    assertThat(examples).hasSizeGreaterThan(Kinds.names().size());

    Fuzz.of(WORDS)
        .with("a/", "a-", "${")
        .check(
            800,
            text -> {
              Random random = new Random(text.hashCode());
              ObjectNode resource = examples.get(random.nextInt(examples.size())).deepCopy();
              Class<?> type = Kinds.named(resource.path("kind").asText()).orElseThrow().specType();
              resource.set("spec", varied(type, resource.path("spec"), text, random));

              for (ValidDocument.Manifest passed : validate(resource).manifests()) {
                resource.set("spec", Json.read(Json.text(passed.spec()), JsonNode.class));
                assertThat(validate(resource).manifests())
                    .extracting(again -> Json.text(again.spec()))
                    .containsExactly(Json.text(passed.spec()));
              }
            });
  }

  @Test
  void anyTextIsUnreadableOrGetsAVerdict() {
    Fuzz.of(
            "{apiVersion: v1, kind: Secret, metadata: {name: s, labels: {a.io/b: c}}, data: {a: aGk=}, stringData: {b: c}}",
            "kind: List\nitems:\n- apiVersion: slipway.dev/v1alpha1\n  kind: Application\n  metadata: {name: a}\n"
                + "  spec: {clusterRef: b, source: {inline: [{apiVersion: v1, kind: Secret, metadata: {name: c}}]}}")
        .with("~", "[]", "{}")
        .refusing(UnreadableText.class, ".")
        .check(
            500,
            text -> {
              Validation verdict = ValidationTest.validate(text);
              assertThat(verdict.passed().size() + verdict.violations().size()).isPositive();
            });
  }

  /** Mostly what is there; what is not there is made up. */
  private static JsonNode varied(Type type, JsonNode given, String text, Random random) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      Type itemType = arguments[arguments.length - 1];
      if (generic.getRawType().equals(Map.class)) {
        return given.isObject()
            ? given
            : Json.object().set(word(text, random), varied(itemType, given, text, random));
      }
      Stream<JsonNode> items =
          given.isArray()
              ? given.valueStream()
              : Stream.of(given, given).limit(1 + random.nextInt(2));
      return Json.mapper()
          .createArrayNode()
          .addAll(items.map(item -> varied(itemType, item, text, random)).toList());
    }
    Class<?> plain = (Class<?>) type;
    if (!plain.isRecord()) {
      return given.isMissingNode() || random.nextInt(12) == 0 ? scalar(plain, text, random) : given;
    }
    ObjectNode fields = Json.object();
    for (RecordComponent component : plain.getRecordComponents()) {
      StructureCheck.Component shape = StructureCheck.describe(component);
      JsonNode field = given.path(component.getName());
      boolean needed = shape.required() && shape.fallback() == null;
      if (needed
          || field.isMissingNode() == (random.nextInt(given.isMissingNode() ? 2 : 12) == 0)) {
        fields.set(component.getName(), varied(shape.type(), field, text, random));
      }
    }
    return fields;
  }

  private static JsonNode scalar(Class<?> type, String text, Random random) {
    List<?> choices;
    if (type == String.class) {
      return TextNode.valueOf(word(text, random));
    } else if (type.isEnum()) {
      choices = List.of(type.getEnumConstants());
    } else if (type == Duration.class) {
      choices = List.of("0s", "1ms", "30s", "5m", "999999h", "999999h60m");
    } else if (type == boolean.class || type == Boolean.class) {
      choices = List.of(true, false);
    } else if (type == double.class || type == Double.class) {
      choices = List.of(-1, 0, 0.5, 1, 1e308, 1e-308);
    } else if (type == int.class || type == Integer.class) {
      choices = List.of(Integer.MIN_VALUE, -1, 0, 1, 2, 50, 100, Integer.MAX_VALUE);
    } else if (type == ObjectNode.class) {
      choices = List.of(Map.of(), Map.of("kind", text, "metadata", List.of(1)));
    } else {
      choices = List.of(text, 1, List.of(), Map.of("machine", text));
    }
    return Json.tree(choices.get(random.nextInt(choices.size())));
  }

  private static String word(String text, Random random) {
    return random.nextBoolean() ? text : WORDS[random.nextInt(WORDS.length)];
  }

  private static Validation validate(JsonNode resource) {
    return Validation.of(List.of(Document.of(resource)), Channel.forServices(InputLimits.DEFAULT));
  }

  /** The manual's resources, and a bare one of each kind. */
  private static List<JsonNode> examples() throws IOException {
    List<JsonNode> examples = new ArrayList<>();
    Path folder = Path.of(System.getProperty("slipway.checkout"), "docs/examples");
    for (String file : List.of("addons", "application", "cluster", "workers")) {
      Documents.read(Files.readString(folder.resolve(file + ".yaml")))
          .forEach(document -> examples.add(document.content()));
    }
    examples.removeIf(SecretCheck::isSecret);
    for (String kind : Kinds.names()) {
      ObjectNode bare = Json.object().put("apiVersion", "slipway.dev/v1alpha1").put("kind", kind);
      examples.add(bare.set("metadata", Json.object().put("name", "a")));
    }
    return examples;
  }
}
