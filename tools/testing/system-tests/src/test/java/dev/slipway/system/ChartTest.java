package dev.slipway.system;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The chart with the example values on a real API server. {@link SplitTest} uses its RBAC. */
class ChartTest {
  private static final String EXAMPLE =
      "--values=" + Site.CHECKOUT.resolve("deploy/production-values.yaml");

  @TempDir static Path folder;
  private static ThrowawayKubernetes cluster;
  private static Chart chart;
  private static Finished installation;
  private static List<JsonNode> installed;

  @BeforeAll
  static void install() {
    cluster = ThrowawayKubernetes.start();
    chart = new Chart(cluster);
    chart.createNamespace();
    chart.kubectl("create", "namespace", "metal3").ok();
    installation = chart.install(EXAMPLE, "--set=serviceMonitor.enabled=false");
    installation.ok();
    installed =
        chart
            .kubectl("get", "deployments,configmaps,hpa,pdb,networkpolicies", "-o", "json")
            .json()
            .path("items")
            .valueStream()
            .toList();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void everyServicesPodIsAdmittedAtTheRestrictedLevel() throws IOException {
    assertThat(installation.err()).doesNotContain("PodSecurity");
    ObjectNode pods = Json.object().put("apiVersion", "v1").put("kind", "List");
    for (String service : Site.services()) {
      ObjectNode pod = installed("Deployment", service).at("/spec/template").deepCopy();
      pod.put("apiVersion", "v1").put("kind", "Pod").withObject("/metadata").put("name", service);
      pods.withArray("items").add(pod);
    }
    assertThat(tryToCreate(pods).ok().lines()).hasSameSizeAs(Site.services());

    pods.withObject("/items/0/spec").remove("securityContext");
    assertThat(tryToCreate(pods).err()).contains("violates PodSecurity \"restricted");
  }

  @Test
  void eachServiceIsScaledOnItsOwn() {
    assertThat(installed("Deployment", "gateway").at("/spec/replicas").asInt()).isEqualTo(3);
    assertThat(installed("Deployment", "talos").at("/spec/replicas").asInt()).isEqualTo(2);
    assertThat(installed)
        .filteredOn(object -> object.path("kind").asText().equals("HorizontalPodAutoscaler"))
        .extracting(scaler -> scaler.at("/spec/scaleTargetRef/name").asText())
        .containsExactly("slipway-reconciler");
    for (String service : Site.services()) {
      assertThat(installed("PodDisruptionBudget", service).at("/spec/selector"))
          .isEqualTo(installed("Deployment", service).at("/spec/selector"));
    }
  }

  @Test
  void aServiceCanTurnOffWhatTheDefaultsTurnOn() {
    List<JsonNode> objects =
        chart.render(
            "--set=defaults.autoscaling.enabled=true",
            "--set=services.talos.autoscaling.enabled=false,services.talos.replicas=0");
    assertThat(Chart.named(objects, "Deployment", "slipway-talos").at("/spec/replicas"))
        .hasToString("0");
    // An upgrade would otherwise undo the autoscaler's work.
    assertThat(Chart.named(objects, "Deployment", "slipway-addons").path("spec").has("replicas"))
        .isFalse();
  }

  @Test
  void thePublicUrlIsTheIngressUnlessItIsSet() {
    assertThat(settings("promotion"))
        .containsEntry("SLIPWAY_PUBLIC_URL", "https://slipway.example.com");
    assertThat(chart.template(EXAMPLE, "--set=gateway.publicUrl=https://ops.example.com").out())
        .contains("https://ops.example.com")
        .doesNotContain("https://slipway.example.com");
  }

  @Test
  void theGatewayGetsItsAccessFileAndIsReplacedWhenThatChanges() {
    JsonNode pod = installed("Deployment", "gateway").at("/spec/template");
    assertThat(settings("gateway"))
        .containsEntry("SLIPWAY_ACCESS_FILE", "/etc/slipway/access/access.yaml")
        .containsEntry("SLIPWAY_BRIDGE_NAMESPACES", "default,metal3");
    assertThat(pod.findValuesAsText("mountPath")).contains("/etc/slipway/access");
    assertThat(pod.findPath("configMap").path("name").asText()).isEqualTo("slipway-gateway");
    assertThat(installed("ConfigMap", "gateway").at("/data/access.yaml").asText())
        .contains("https://id.example.com/realms/staff");

    JsonNode changed =
        Chart.named(
                chart.render(EXAMPLE, "--set=gateway.tokenSecret=,gateway.access.oidc.audience=a"),
                "Deployment",
                "slipway-gateway")
            .at("/spec/template");
    assertThat(changed.at("/metadata/annotations")).isNotEqualTo(pod.at("/metadata/annotations"));
    assertThat(changed.findValuesAsText("name")).doesNotContain("SLIPWAY_TOKEN");
  }

  @Test
  void everyServiceKnowsTheCollector() {
    for (String service : Site.services()) {
      assertThat(settings(service))
          .containsEntry("OTEL_EXPORTER_OTLP_ENDPOINT", "http://collector.monitoring:4318");
    }
  }

  @Test
  void onlyTheGatewayTakesCallsFromOutsideMonitoring() {
    assertThat(installed("NetworkPolicy", "gateway").at("/spec/ingress").toString())
        .contains("monitoring", "ingress-nginx");
    assertThat(installed("NetworkPolicy", "talos").at("/spec/ingress/0/from"))
        .singleElement()
        .satisfies(peer -> assertThat(peer.toString()).contains("monitoring"));
    assertThat(installed("NetworkPolicy", "talos").at("/spec/egress").findValuesAsText("port"))
        .contains("53", "9093", "5432", "50000");

    List<JsonNode> closed = chart.render("--set-json=networkPolicy.metricsFrom=[]");
    assertThat(Chart.named(closed, "NetworkPolicy", "slipway-talos").path("spec").has("ingress"))
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "inventory, patch, baremetalhosts.metal3.io, metal3, yes",
    "inventory, delete, baremetalhosts.metal3.io, metal3, no",
    "talos, patch, baremetalhosts.metal3.io, metal3, no",
    "reconciler, get, secrets, default, yes",
    "reconciler, list, secrets, default, no",
    "reconciler, create, secrets, default, no",
    "addons, watch, secrets, default, yes",
    "addons, update, secrets, default, no",
    "gateway, watch, clusters.slipway.dev, '', yes",
    "gateway, update, clusters.slipway.dev/status, unlisted, yes",
    "gateway, update, clusters.slipway.dev, default, no",
    "gateway, get, secrets, kube-system, no",
    "gateway, get, secrets, slipway, no",
    "gateway, create, namespaces, default, no"
  })
  void aServiceMayDoNoMoreThanItNeeds(
      String service, String verb, String resource, String namespace, String answer)
      throws IOException {
    // A review, since "kubectl auth can-i" knows no resource whose CRD is missing.
    String[] path = resource.split("/", 2);
    String[] name = path[0].split("\\.", 2);
    ObjectNode review =
        Json.object()
            .put("apiVersion", "authorization.k8s.io/v1")
            .put("kind", "SubjectAccessReview");
    review
        .putObject("spec")
        .put("user", Chart.account(service))
        .putObject("resourceAttributes")
        .put("verb", verb)
        .put("resource", name[0])
        .put("group", name.length == 2 ? name[1] : "")
        .put("subresource", path.length == 2 ? path[1] : "")
        .put("namespace", namespace);
    JsonNode reviewed =
        chart
            .kubectl(
                "create",
                "--raw=/apis/authorization.k8s.io/v1/subjectaccessreviews",
                "-f",
                file(review))
            .json();
    assertThat(reviewed.at("/status/allowed").asBoolean()).isEqualTo(answer.equals("yes"));
  }

  @Test
  void withAllNamespacesOnlyThoseThatWriteSecretsMayCreateOne() {
    assertThat(chart.render("--set=allNamespaces=true"))
        .noneMatch(object -> object.path("kind").asText().equals("Role"))
        .filteredOn(object -> object.path("rules").toString().contains("\"namespaces\""))
        .extracting(role -> role.at("/metadata/name").asText())
        .containsExactlyInAnyOrder(
            "slipway:slipway-gateway", "slipway:slipway-inventory", "slipway:slipway-talos");
  }

  @ParameterizedTest
  @CsvSource({
    "prometheus.url=http://127.0.0.1:9090, prometheus.namespaces must list",
    "kafka.bootstrapServers=, kafka.bootstrapServers is required",
    "services.talos.replica=3, replica",
    "services.tallos.replicas=3, tallos",
    "database.sslmode=prefer, sslmode",
    "gateway.publicUrl=slipway.example.com, publicUrl",
    "gateway.tokenSecret=, gateway.access.oidc",
    "networkPolicy.egress[0].ports[0].port=443, services.pools.egress",
    "'database.sslmode=disable,database.caSecret=ca', database.caSecret is set"
  })
  void badValuesAreRefusedByName(String values, String fault) {
    Finished refused = chart.template("--set=" + values);
    assertThat(refused.exitCode()).isEqualTo(1);
    assertThat(refused.err()).contains(fault);
  }

  @Test
  void theServiceMonitorFitsThePrometheusOperatorsSchema() throws IOException {
    String corpus = System.getenv("SLIPWAY_CORPUS");
    assumeTrue(corpus != null, "SLIPWAY_CORPUS is not set");
    String definition =
        corpus + "/kube-prometheus/manifests/setup/0servicemonitorCustomResourceDefinition.yaml";
    chart.kubectl("create", "-f", definition).ok();
    chart.kubectl("wait", "--for=condition=Established", "--timeout=3m", "-f", definition).ok();

    tryToCreate(Chart.named(chart.render(EXAMPLE), "ServiceMonitor", "slipway-metrics")).ok();
  }

  private static JsonNode installed(String kind, String service) {
    return Chart.named(installed, kind, "slipway-" + service);
  }

  private static Map<String, String> settings(String service) {
    return installed("Deployment", service)
        .at("/spec/template/spec/containers/0/env")
        .valueStream()
        .collect(toMap(each -> each.path("name").asText(), each -> each.path("value").asText()));
  }

  private static Finished tryToCreate(JsonNode object) throws IOException {
    return chart.kubectl("create", "--dry-run=server", "-f", file(object));
  }

  private static String file(JsonNode object) throws IOException {
    return Files.writeString(folder.resolve("object.json"), object.toString()).toString();
  }
}
