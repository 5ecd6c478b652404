package dev.slipway.kube.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.kube.health.Health.State;
import dev.slipway.model.yaml.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthTest {
  @Test
  void agreesWithTheCorpusOnEveryBuiltInKind() throws IOException {
    String corpus = System.getenv("SLIPWAY_CORPUS");
    assumeTrue(corpus != null, "SLIPWAY_CORPUS is not set");
    Path folder = Path.of(corpus, "health");
    List<String> rows = Files.readAllLines(folder.resolve("expected.tsv"));
    assertThat(rows).hasSizeGreaterThan(40);
    for (String row : rows.subList(1, rows.size())) {
      String[] cells = row.split("\t", -1);
      String expected = cells[1].equals("None") ? "Healthy" : cells[1];
      // A lenient reader, since some of these files repeat a key.
      JsonNode object = new YAMLMapper().readTree(folder.resolve(cells[0]).toFile());
      assertThat(Health.of(object).state().name()).as(cells[0]).isEqualToIgnoringCase(expected);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          v1 | ConfigMap | {} | HEALTHY
          v1 | Node | {} | PROGRESSING
          v1 | Node | {conditions: [{type: Ready, status: "True"}]} | HEALTHY
          apps/v1 | DaemonSet | {desiredNumberScheduled: 0} | PROGRESSING
          apiextensions.k8s.io/v1 | CustomResourceDefinition | {} | PROGRESSING
          apiextensions.k8s.io/v1 | CustomResourceDefinition | {conditions: [{type: Established, status: "True"}]} | HEALTHY
          apiextensions.k8s.io/v1 | CustomResourceDefinition | {conditions: [{type: NamesAccepted, status: "False"}]} | DEGRADED
          acme.io/v1 | Deployment | {} | HEALTHY
          acme.io/v1 | Widget | {observedGeneration: 1, conditions: [{type: Ready, status: "True"}]} | PROGRESSING
          acme.io/v1 | Widget | {conditions: [{type: Ready, status: "True", observedGeneration: 1}]} | PROGRESSING
          acme.io/v1 | Widget | {observedGeneration: 2, conditions: [{type: Ready, status: "True"}]} | HEALTHY
          acme.io/v1 | Widget | {conditions: [{type: Available, status: "False"}]} | PROGRESSING
          acme.io/v1 | Widget | {conditions: [{type: Stalled, status: "True"}]} | DEGRADED
          """)
  void judgesByTheStatusOfTheNewestGeneration(
      String apiVersion, String kind, String status, State expected) {
    String object = "apiVersion: %s\nkind: %s\nmetadata: {generation: 2}\nstatus: %s";
    assertThat(judge(object.formatted(apiVersion, kind, status)).state()).isEqualTo(expected);
  }

  @Test
  void givesTheCauseInOneLine() {
    String widget =
        """
        apiVersion: acme.io/v1
        kind: Widget
        status: {conditions: [{type: Ready, status: "False", message: "no disk\\nat all"}]}
        """;
    assertThat(judge(widget).message()).isEqualTo("not Ready: no disk");
  }

  private static Health judge(String yaml) {
    return Health.of(Documents.read(yaml).get(0).content());
  }
}
