package dev.slipway.kube.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.kinds.application.HealthCheck;
import dev.slipway.model.yaml.Documents;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CelHealthTest {
  private static final JsonNode DATABASE =
      Documents.read(
              """
              metadata: {name: db, generation: 2}
              spec: {size: 3, note: null}
              status: {observedGeneration: 2, up: 3, load: 0.5, conditions: [{type: Online, status: 'True'}]}
              """)
          .get(0)
          .content();

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          ;; status.up == spec.size && status.load < 1 ; HEALTHY ; healthy
          ;; status.conditions.exists(c, c.type == 'Online') ; HEALTHY ; healthy
          ;; self.spec.note == null && data.?a.orValue('') == '' ; HEALTHY ; healthy
          ;; status.up > 3 ; PROGRESSING ; "healthy" is false
          ; status.up == 3 ; true ; DEGRADED ; "failed" is true
          true ; true ; true ; PROGRESSING ; "progressing" is true
          ; status.error != '' ; true ; PROGRESSING ; "failed" has no answer: key 'error'
          ;; status.up ; PROGRESSING ; neither true nor false
          """)
  void theFirstTrueExpressionDecides(
      String progressing, String failed, String healthy, Health.State state, String message) {
    Health health =
        CelHealth.of(new HealthCheck("a.io/v1", "A", progressing, failed, healthy), DATABASE);

    assertThat(health.message()).contains(message);
    assertThat(health.state()).isEqualTo(state);
  }

  @Test
  void aStatusOfAnOlderGenerationIsNotBelieved() {
    ObjectNode changed = DATABASE.deepCopy();
    changed.withObjectProperty("metadata").put("generation", 3);

    assertThat(judge("true", changed).state()).isEqualTo(Health.State.PROGRESSING);
  }

  @ParameterizedTest
  @ValueSource(strings = {"status.up ==", "stauts.up", "'text'", "status.up.nothing()"})
  void refusesWhatDoesNotCompile(String text) {
    assertThatThrownBy(() -> CelExpression.of(text)).isInstanceOf(CelExpression.Fault.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"['a']", "[b'a']", "[[1]]"})
  void stopsAValueThatKeepsDoubling(String seed) {
    String doubling = seed + ".map(a, a + a + a + a)".repeat(20) + ".size() > 0 || true";

    assertThat(judge(doubling, DATABASE).message()).contains("builds more than");
  }

  @Test
  void stopsLoopsWithinLoops() {
    String loops = "[0,1,2,3,4,5,6,7,8,9].all(a, ".repeat(10) + "true" + ")".repeat(10);

    assertThat(judge(loops, DATABASE).message()).contains("has no answer", "10000");
  }

  private static Health judge(String healthy, JsonNode object) {
    return CelHealth.of(new HealthCheck("a.io/v1", "A", null, null, healthy), object);
  }
}
