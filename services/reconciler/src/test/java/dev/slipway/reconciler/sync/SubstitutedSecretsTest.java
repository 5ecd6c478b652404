package dev.slipway.reconciler.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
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

  private void setDomain(String domain) {
    cluster.apply(
        "default",
        "test",
        "{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {DOMAIN: %s}}"
            .formatted(ns, domain));
  }
}
