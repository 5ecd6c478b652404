package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** One process for each service, with no more rights than the Helm chart gives its account. */
class SplitTest extends MainJob {
  private static final String AUDIT_POLICY =
      """
      apiVersion: audit.k8s.io/v1
      kind: Policy
      rules: [{level: Metadata, userGroups: ["system:serviceaccounts"]}]
      """;

  private ThrowawayKubernetes management;
  private Collector collector;

  @Override
  void up(Site site) throws IOException {
    Path policy = Files.writeString(site.folder.resolve("audit-policy.yaml"), AUDIT_POLICY);
    management =
        ThrowawayKubernetes.start(
            Map.of("audit-policy-file", policy.toString(), "audit-log-path", "audit.log"));
    Chart chart = new Chart(management);
    chart.createNamespace();
    chart.install().ok();
    for (String service : Site.services()) {
      site.giveKubeconfig(service, chart.kubeconfigOf(service));
    }
    collector = new Collector();
    site.set("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url());
    site.set("QUARKUS_LOG_CONSOLE_JSON_ENABLED", "true");
    String administrator = management.kubeconfigFile().toString();
    site.slipway("up", "--simulate", "5", "--split", "--kubeconfig", administrator).ok();
  }

  @Override
  List<String> serviceProcesses() {
    return Site.services();
  }

  @Override
  Finished demo() {
    return site.demo("--no-canaries");
  }

  /** Here, since each service has a process of its own to kill. */
  @Test
  @Order(10)
  void aGoodCommitIsPromotedThroughKillsAndABadOneStaysRolledBack() throws Exception {
    Releases releases = new Releases(site, Releases.STEPS_FOR_KILLS);
    releases.promoteThroughKills();
    releases.rollBackAndHold();
  }

  @Override
  @AfterAll
  void stop() {
    try {
      super.stop();
    } finally {
      management.close();
      collector.close();
    }
  }

  @Test
  @Order(11)
  void oneTraceFollowsTheDemosApplyThroughEveryService() {
    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(collector.servicesOfEachTrace()).contains(Set.copyOf(Site.services())));
  }

  @Test
  @Order(11)
  void logsAreJsonWhenAsked() throws IOException {
    assertThat(Files.readAllLines(site.folder.resolve("logs/talos.log")))
        .filteredOn(line -> line.startsWith("{"))
        .extracting(line -> Json.read(line, JsonNode.class))
        .anyMatch(line -> line.path("mdc").has("run") && line.path("mdc").has("traceId"));
  }

  @Test
  @Order(100)
  void aNamespaceThatTheChartDoesNotListIsClosedAndNothingElseWasRefused() throws IOException {
    List<JsonNode> calls =
        Files.readAllLines(management.kubeconfigFile().resolveSibling("audit.log")).stream()
            .map(line -> Json.read(line, JsonNode.class))
            .toList();
    assertThat(calls)
        .extracting(call -> call.at("/user/username").asText())
        .containsAll(
            List.of("gateway", "inventory", "talos", "addons", "reconciler").stream()
                .map(Chart::account)
                .toList());
    assertThat(calls).noneMatch(call -> call.at("/responseStatus/code").asInt() == 403);

    assertThat(apply("{apiVersion: v1, kind: Secret, metadata: {name: login}}").err())
        .contains("the management cluster forbids the gateway");
    apply(
            """
            apiVersion: slipway.dev/v1alpha1
            kind: Application
            metadata: {name: astray}
            spec: {clusterRef: edge, source: {inline: [{apiVersion: v1, kind: Namespace, metadata: {name: a}}]}}
            """)
        .ok();
    site.slipway("delete", "application", "astray", "-n", "unlisted", "--wait").ok();
  }

  private Finished apply(String yaml) throws IOException {
    Path file = Files.writeString(site.folder.resolve("unlisted.yaml"), yaml);
    return site.slipway("apply", "-n", "unlisted", "-f", file.toString());
  }
}
