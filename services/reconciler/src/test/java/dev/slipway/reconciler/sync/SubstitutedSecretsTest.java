package dev.slipway.reconciler.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Values from Secrets reach the cluster, and no diff, status or database. */
class SubstitutedSecretsTest extends SyncFixture {
  @Test
  void neitherTheNewValueNorTheOldOneIsShown() throws Exception {
    setDomain("first.example.com");
    repository
        .write(
            "deploy/a.yaml",
            configMap("a")
                .replace(
                    "{colour: blue}",
                    "{colour: 'www.${DOMAIN}', goes: '${DOMAIN^^}', '${DOMAIN}': key, size: small}"))
        .write("deploy/b.yaml", configMap("b").replace("blue", "'${DOMAIN}'"))
        .commit();
    TestApplication shop = application("shop", git());
    shop.substitute = new Substitute(Map.of(), List.of(new SourceSecretRef(ns)));
    assertThat(Json.text(shop.preview(git())))
        .contains("small")
        .doesNotContainIgnoringCase("example.com");
    shop.sync();
    assertThat(colourOf("a")).isEqualTo("www.first.example.com");

    setDomain("second.example.com");
    repository
        .write(
            "deploy/a.yaml",
            configMap("a").replace("{colour: blue}", "{colour: 'www.${DOMAIN}', size: large}"))
        .remove("deploy/b.yaml")
        .commit();
    assertThat(Json.text(shop.preview(git())))
        .contains("large")
        .doesNotContainIgnoringCase("example.com");
    shop.sync();
    assertThat(colourOf("a")).isEqualTo("www.second.example.com");

    repository
        .write(
            "deploy/c.yaml",
            configMap("c").replace("name: c,", "name: c, labels: {a: '${DOMAIN}!'},"))
        .commit();
    shop.sync();
    shop.awaitReason("ApplyFailed");
    assertThat(shop.report + " " + shop.results + shop.stored())
        .doesNotContainIgnoringCase("example.com");
  }

  @Test
  void whatAChartMakesOfAValueIsNotShownEither() throws Exception {
    setDomain("hunter2.example.com");
    String slug = "{{ .Values.domain | replace \".\" \"-\" }}";
    repository
        .write("deploy/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
        .write("deploy/templates/a.yaml", configMap("a").replace("blue", "'" + slug + "'"))
        .commit();
    ApplicationSpec.Chart chart =
        new ApplicationSpec.Chart(
            null, List.of(), List.of(), Json.object().put("domain", "${DOMAIN}"));
    TestApplication shop =
        application("shop", ApplicationSpec.Source.of(git().git().withChart(chart)));
    shop.substitute = new Substitute(Map.of(), List.of(new SourceSecretRef(ns)));
    assertThat(Json.text(shop.preview(shop.source))).contains("withheld").doesNotContain("hunter2");
    shop.sync();
    assertThat(colourOf("a")).isEqualTo("hunter2-example-com");
    assertThat(shop.preview(shop.source)).isEmpty();

    Map<String, String> faults =
        Map.of(
            configMap("b, labels: {a: '" + slug + "!'}"),
            "Invalid value",
            configMap("b-" + slug),
            "into an object's name",
            "{{ fail (.Values.domain | replace \".\" \"-\") }}",
            "failed in templates/b.yaml");
    for (var fault : faults.entrySet()) {
      repository.write("deploy/templates/b.yaml", fault.getKey()).commit();
      shop.askForSync();
      shop.until(() -> shop.report.readiness().message().contains(fault.getValue()));
      assertThat(shop.report + " " + shop.results + shop.stored()).doesNotContain("hunter2");
    }
  }

  private void setDomain(String domain) {
    cluster.apply(
        "default",
        "test",
        "{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {DOMAIN: %s}}"
            .formatted(ns, domain));
  }
}
