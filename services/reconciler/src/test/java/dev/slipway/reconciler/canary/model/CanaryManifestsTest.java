package dev.slipway.reconciler.canary.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.source.SourceLimits;
import java.util.List;
import org.junit.jupiter.api.Test;

class CanaryManifestsTest {
  private static final String SHOP =
      """
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{image: 'web:%s'}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}
      ---
      {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: shop}, spec: {rules: [{backendRefs: [{name: web, weight: %s}]}]}}
      ---
      """;
  private static final String POLICY =
      "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: db, namespace: %s}, spec: %s}";
  private static final String WEB = "podSelector: {matchLabels: {app: web}}";

  @Test
  void aRelabelledCanaryMayReachWhatStableMay() {
    String spec =
        "{podSelector: {matchLabels: {app: db}}, ingress: [{from: [{%s}], ports: [{port: 5432}]}]}";

    List<JsonNode> copies = specs(POLICY.formatted("shop", spec.formatted(WEB)), "NetworkPolicy");

    assertThat(copies).hasSize(1);
    assertThat(copies.get(0).at("/podSelector/matchLabels/app").asText()).isEqualTo("db");
    JsonNode rule = copies.get(0).at("/ingress/0");
    assertThat(rule.at("/ports/0/port").asInt()).isEqualTo(5432);
    assertThat(rule.at("/from/1/podSelector/matchExpressions/0/values/0").asText())
        .isEqualTo("web-canary-abc");
  }

  @Test
  void aPeerOfAnotherNamespaceKeepsItsNamespaceSelector() {
    String spec = "{podSelector: {}, egress: [{to: [{%s}]}]}";
    String across = WEB + ", namespaceSelector: {matchLabels: {team: shop}}";

    assertThat(specs(POLICY.formatted("data", spec.formatted(WEB)), "NetworkPolicy")).isEmpty();
    assertThat(specs(POLICY.formatted("data", spec.formatted(across)), "NetworkPolicy"))
        .extracting(copy -> copy.at("/egress/0/to/1/namespaceSelector/matchLabels/team").asText())
        .containsExactly("shop");
  }

  @Test
  void aPolicyThatStillSelectsTheCanaryIsNotCopied() {
    String spec = "{podSelector: {}, ingress: [{from: [{podSelector: {}}, {ipBlock: {}}]}]}";

    assertThat(specs(POLICY.formatted("shop", spec), "NetworkPolicy")).isEmpty();
  }

  @Test
  void theCanarysServiceGetsTheGrantAndTheTlsPolicyOfStables() {
    String attached =
        "{apiVersion: gateway.networking.k8s.io/v1, kind: %s, metadata: {name: web}, spec: {%s: [{group: '', kind: Service, name: web}, {group: '', kind: Service, name: db}]}}";

    assertThat(specs(attached.formatted("ReferenceGrant", "to"), "ReferenceGrant"))
        .flatExtracting(copy -> copy.findValuesAsText("name"))
        .containsExactly("web-canary-abc");
    assertThat(specs(attached.formatted("BackendTLSPolicy", "targetRefs"), "BackendTLSPolicy"))
        .flatExtracting(copy -> copy.findValuesAsText("name"))
        .containsExactly("web-canary-abc");
  }

  @Test
  void aBackendThatGetsNoTrafficIsNotBehindTheRoute() {
    assertThat(blueprint(1, "").route()).isPresent();
    assertThat(blueprint(0, "").route()).isEmpty();
  }

  private static List<JsonNode> specs(String declared, String kind) {
    return blueprint(1, declared).supportingObjects().stream()
        .filter(item -> item.id().kind().equals(kind))
        .map(item -> ManifestTrees.read(item).path("spec"))
        .toList();
  }

  private static CanaryManifests blueprint(int weight, String more) {
    SyncPlan stable = plan(SHOP.formatted(1, weight) + more);
    return new CanaryManifests(
        RevisionDiff.of(stable, plan(SHOP.formatted(2, weight) + more), List.of()),
        new CanaryNames("shop", "abc"),
        CanaryRoute.in(stable, "shop", "shop").orElseThrow());
  }

  private static SyncPlan plan(String yaml) {
    ManifestParser manifests = new ManifestParser(SourceLimits.DEFAULT);
    manifests.addFile("shop.yaml", yaml.getBytes(UTF_8));
    return SyncPlan.withoutCluster(Rendering.inline("key", "revision", "shop", manifests.list()));
  }
}
