package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AlertsTest {
  private static final Path RULES = Site.CHECKOUT.resolve("deploy/prometheus/slipway.rules.yml");
  private static final Path TESTS = RULES.resolveSibling("slipway.tests.yml");

  @Test
  void theRuleTestsPassAndMakeEachAlertFire() throws IOException {
    Path promtool = Programs.require("promtool");
    Finished.run(List.of(promtool.toString(), "test", "rules", TESTS.toString()), Map.of()).ok();

    assertThat(read(TESTS).findParents("alertname"))
        .filteredOn(test -> !test.path("exp_alerts").isEmpty())
        .extracting(test -> test.path("alertname").asText())
        .containsAll(read(RULES).findValuesAsText("alert"));
  }

  @Test
  void eachAlertLinksToItsRunbook() throws IOException {
    List<String> runbooks =
        Files.readAllLines(Site.CHECKOUT.resolve("docs/operations/runbooks.md"));
    assertThat(read(RULES).findParents("alert"))
        .isNotEmpty()
        .allSatisfy(
            rule -> {
              String name = rule.path("alert").asText();
              assertThat(runbooks).contains("## " + name);
              assertThat(rule.at("/annotations/runbook_url").asText())
                  .isEqualTo("docs/operations/runbooks.md#" + name.toLowerCase(Locale.ROOT));
            });
  }

  private static JsonNode read(Path file) throws IOException {
    return Documents.read(Files.readString(file)).get(0).content();
  }
}
