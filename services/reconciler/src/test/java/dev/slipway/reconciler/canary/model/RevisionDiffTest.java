package dev.slipway.reconciler.canary.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.source.SourceLimits;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RevisionDiffTest {
  private static final String CONFIG =
      """
      {apiVersion: v1, kind: ConfigMap, metadata: {name: conf}, data: {a: "%1$s"}}
      ---
      {apiVersion: v1, kind: Secret, metadata: {name: conf}, stringData: {a: "%1$s"}}
      ---
      """;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "volumes: [{configMap: {name: conf}}]",
        "volumes: [{secret: {secretName: conf}}]",
        "volumes: [{projected: {sources: [{configMap: {name: conf}}]}}]",
        "volumes: [{projected: {sources: [{secret: {name: conf}}]}}]",
        "containers: [{envFrom: [{configMapRef: {name: conf}}]}]",
        "containers: [{env: [{valueFrom: {secretKeyRef: {name: conf}}}]}]",
        "initContainers: [{envFrom: [{secretRef: {name: conf}}]}]",
        "initContainers: [{env: [{valueFrom: {configMapKeyRef: {name: conf}}}]}]"
      })
  void aCanaryReadsItsOwnCopyOfChangedConfig(String pod) {
    RevisionDiff comparison = RevisionDiff.of(plan(1, "", pod), plan(2, "", pod), List.of());
    CanaryManifests blueprint =
        new CanaryManifests(comparison, new CanaryNames("shop", "abc"), null);

    assertThat(blueprint.supportingObjects())
        .extracting(item -> item.id().name())
        .containsExactly("conf-canary-abc");
    assertThat(
            blueprint
                .deployment(
                    comparison.changed().get(0).id(), 1, Json.mapper().missingNode(), List.of())
                .manifest()
                .json())
        .contains("\"conf-canary-abc\"")
        .doesNotContain("\"conf\"");
  }

  @Test
  void configThatNoContainerReadsNeedsNoCanary() {
    String pod = "imagePullSecrets: [{name: conf}], volumes: [{configMap: {name: other}}]";

    assertThat(RevisionDiff.of(plan(1, "", pod), plan(2, "", pod), List.of()).needsCanary())
        .isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"strategy: {type: Recreate},", "paused: true,", "replicas: 0,"})
  void aDeploymentThatMustNotRunTwiceGetsNone(String spec) {
    assertThat(
            RevisionDiff.of(plan(1, spec, image(1)), plan(1, spec, image(2)), List.of())
                .needsCanary())
        .isFalse();
  }

  @Test
  void anIgnoredFieldIsNoChange() {
    ApplicationSpec.IgnoreDifference rule =
        new ApplicationSpec.IgnoreDifference(
            null, "Deployment", null, null, List.of("/spec/template/spec/containers/0/image"));

    assertThat(
            RevisionDiff.of(plan(1, "", image(1)), plan(1, "", image(2)), List.of()).needsCanary())
        .isTrue();
    assertThat(
            RevisionDiff.of(plan(1, "", image(1)), plan(1, "", image(2)), List.of(rule))
                .needsCanary())
        .isFalse();
  }

  private static String image(int version) {
    return "containers: [{name: web, image: 'web:" + version + "'}]";
  }

  private static SyncPlan plan(int config, String spec, String pod) {
    ManifestParser manifests = new ManifestParser(SourceLimits.DEFAULT);
    String deployment =
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {%s template: {spec: {%s}}}}"
            .formatted(spec, pod);
    manifests.addFile("shop.yaml", (CONFIG.formatted(config) + deployment).getBytes(UTF_8));
    return SyncPlan.withoutCluster(Rendering.inline("key", "revision", "shop", manifests.list()));
  }
}
