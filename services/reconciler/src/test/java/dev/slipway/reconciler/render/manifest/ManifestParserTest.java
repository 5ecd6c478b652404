package dev.slipway.reconciler.render.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.source.SourceLimits;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestParserTest {
  private static final String HEAD = "apiVersion: v1\nkind: ConfigMap\n";

  @Test
  void expandsListsAndSkipsEmptyDocuments() {
    String text =
        """
        \uFEFF---
        ---
        # nothing
        ---
        kind: List
        items:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
          - apiVersion: rbac.authorization.k8s.io/v1
            kind: RoleList
            items: [{metadata: {name: b}}]
        """;
    assertThat(read(text.replace("\n", "\r\n")))
        .extracting(Manifest::kind, Manifest::name, Manifest::origin)
        .containsExactly(tuple("ConfigMap", "a", "f.yaml:7"), tuple("Role", "b", "f.yaml:10"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {name: a, labels: {enabled: on}} | f.yaml:3: metadata.labels.enabled must be text
          {generateName: a} | f.yaml:3: metadata.name is required
          {name: ../a} | f.yaml:3: metadata.name is not valid
          {name: a, annotations: {slipway.dev/wave: soon}} | slipway.dev/wave must be a whole number
          {name: a, annotations: {slipway.dev/hook: presync}} | slipway.dev/hook must be of on-failure, post-delete, post-sync, pre-delete, pre-sync
          {name: a, annotations: {argocd.argoproj.io/hook: sync}} | hook must be of PostDelete, PostSync, PreDelete, PreSync, Sync, SyncFail, not sync
          {name: a, annotations: {slipway.dev/hook: pre-sync, slipway.dev/hook-delete-policy: soon}} | hook-delete-policy must be of
          """)
  void refusesWithFileLineAndField(String metadata, String message) {
    assertThatThrownBy(() -> read(HEAD + "metadata: " + metadata)).hasMessageContaining(message);
  }

  @Test
  void readsHelmsAnnotationsAsLenientlyAsHelmDoes() {
    Manifest manifest =
        read(HEAD
                + """
            metadata:
              name: a
              annotations:
                helm.sh/hook: Pre-Install
                helm.sh/hook-delete-policy: Hook-Succeeded
                helm.sh/hook-weight: ""
            """)
            .get(0);

    assertThat(manifest.hook().occasions()).containsOnlyKeys(Hook.Phase.PRE_SYNC);
    assertThat(manifest.hook().deleteOnSuccess()).isTrue();
    assertThat(manifest.wave()).isZero();
  }

  @Test
  void anObjectDeclaredTwiceNamesBothFiles() {
    ManifestParser manifests = new ManifestParser(SourceLimits.DEFAULT);
    manifests.addFile("one.yaml", (HEAD + "metadata: {name: a}").getBytes(UTF_8));
    manifests.addFile("two.yaml", (HEAD + "metadata: {name: a, namespace: shop}").getBytes(UTF_8));
    assertThatThrownBy(
            () -> SyncPlan.withoutCluster(Rendering.inline("", "", "shop", manifests.list())))
        .hasMessage("ConfigMap shop/a is declared twice: in one.yaml:1 and in two.yaml:1");
  }

  @Test
  void theStoredDigestOfASecretDoesNotDependOnItsValues() {
    String secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: %s}}";
    Manifest one = read(secret.formatted("one")).get(0);
    Manifest two = read(secret.formatted("two")).get(0);
    assertThat(one.digest()).isEqualTo(two.digest());
    assertThat(one.secretValues()).isNotEqualTo(two.secretValues());
  }

  private static List<Manifest> read(String text) {
    ManifestParser manifests = new ManifestParser(SourceLimits.DEFAULT);
    manifests.addFile("f.yaml", text.getBytes(UTF_8));
    return manifests.list();
  }
}
