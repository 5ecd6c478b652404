package dev.slipway.reconciler.render.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.fuzz.Fuzz;
import dev.slipway.model.Json;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import org.junit.jupiter.api.Test;

class ManifestParserFuzzTest {
  private static final String MAP = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";

  @Test
  void aFileIsObjectsOrAFaultThatNamesIt() {
    Fuzz.of(
            "apiVersion: v1\nkind: SecretList\nitems:\n- {metadata: {name: a}, data: {b: aGk=}, stringData: {c: d}}",
            """
            apiVersion: batch/v1
            kind: Job
            metadata:
              generateName: a-
              annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: "-1", argocd.argoproj.io/sync-wave: "2"}
            """)
        .with("~", "[]", "---\n")
        .refusing(SourceException.class, "a\\.yaml")
        .check(
            500,
            text -> {
              ManifestParser manifests = new ManifestParser(SourceLimits.DEFAULT);
              manifests.addFile("a.yaml", text.getBytes(UTF_8));
              for (Manifest manifest : manifests.list()) {
                assertThat(Json.read(manifest.json(), JsonNode.class).path("kind").asText())
                    .isEqualTo(manifest.kind());
              }
            });
  }

  @Test
  void readingStopsAtTheLimitAndNotAtTheEnd() {
    SourceLimits limits = new SourceLimits(1000, 100_000);
    byte[] output = (("---\n" + MAP + "\n").repeat(1001) + "---\n[").getBytes(UTF_8);

    assertThatThrownBy(() -> new ManifestParser(limits).addFile("a.yaml", output))
        .hasMessageContaining("limit of 1000 documents");
  }
}
