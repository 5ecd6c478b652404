package dev.slipway.cli.jsonpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.model.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class JsonPathTemplateTest {
  /**
   * Each template comes with what kubectl 1.34 printed, or null where it failed, in {@code kubectl
   * patch --local -f sample.json --type merge -p '{}' -o jsonpath=TEMPLATE}.
   */
  @ParameterizedTest
  @MethodSource("kubectlsAnswers")
  void printsWhatKubectlPrints(JsonNode answer) {
    String template = answer.get(0).asText();
    if (answer.get(1).isNull()) {
      assertThatThrownBy(() -> apply(template))
          .isInstanceOfAny(IllegalArgumentException.class, CommandFailure.class);
    } else {
      assertThat(apply(template)).isEqualTo(answer.get(1).asText());
    }
  }

  @Test
  void findsWhatKubectlSilentlyMisses() {
    assertThat(apply("{.spec.rows[*].tags[*]}")).isEqualTo("x y z");
    assertThat(apply("{.metadata.labels['app.kubernetes.io/name']}")).isEqualTo("web");
    assertThat(apply("{['metadata.name']} {.spec.mid} {.spec.whole}"))
        .isEqualTo("shop 1234567.5 2");
  }

  @Test
  void aFaultSaysWhereItIs() {
    assertThatThrownBy(() -> apply("{.a[b]}")).hasMessageEndingWith("at character 5");
    assertThatThrownBy(() -> apply("{range .a[*]}{@}")).hasMessage("expected {end} at the end");
  }

  static Stream<JsonNode> kubectlsAnswers() {
    return read("kubectl.json").valueStream();
  }

  private static String apply(String template) {
    return JsonPathTemplate.parse(template).apply(read("sample.json"));
  }

  private static JsonNode read(String name) {
    try (InputStream in = JsonPathTemplateTest.class.getResourceAsStream("/jsonpath/" + name)) {
      return Json.mapper().readTree(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
