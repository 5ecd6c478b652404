package dev.slipway.talos.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.cluster.TalosConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigPatchesTest {
  @ParameterizedTest
  @ValueSource(strings = {"spec_tests.json", "tests.json"})
  void followsTheJsonPatchTestSuite(String file) throws IOException {
    String corpus = System.getenv("SLIPWAY_CORPUS");
    assumeTrue(corpus != null, "SLIPWAY_CORPUS is not set");
    SoftAssertions softly = new SoftAssertions();
    int tried = 0;
    for (JsonNode example : Json.mapper().readTree(Path.of(corpus, "json-patch", file).toFile())) {
      if (example.path("disabled").asBoolean()
          || !example.path("patch").valueStream().allMatch(ConfigPatchesTest::admitted)) {
        continue;
      }
      tried++;
      List<TalosConfig.Patch> patches =
          example
              .path("patch")
              .valueStream()
              .map(patch -> Json.read(patch, TalosConfig.Patch.class))
              .toList();
      softly
          .assertThat(outcome(example.path("doc"), patches))
          .as(example.toString())
          .isEqualTo(Optional.ofNullable(example.get("expected")));
    }
    softly.assertAll();
    assertThat(tried).isGreaterThan(10);
  }

  private static Optional<JsonNode> outcome(JsonNode document, List<TalosConfig.Patch> patches) {
    try {
      return Optional.of(ConfigPatches.apply(document, patches, "patches"));
    } catch (InvalidConfig e) {
      return Optional.empty();
    }
  }

  /**
   * Admission refuses the others: an unknown operation, a missing operand, a path that is not below
   * the root.
   */
  private static boolean admitted(JsonNode patch) {
    return patch.path("path").asText().startsWith("/")
        && switch (patch.path("op").asText()) {
          case "add", "replace", "test" -> patch.has("value");
          case "move", "copy" -> patch.has("from");
          case "remove" -> true;
          default -> false;
        };
  }
}
