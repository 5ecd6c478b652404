package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static dev.slipway.reconciler.sync.TestCluster.DEPLOYMENT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationSpec.IgnoreDifference;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.preview.Preview;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Fields that others write as well. */
class SharedFieldsTest extends SyncFixture {
  private static final String AUTOSCALER =
      """
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: web}
      spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
      """;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void replicasBelongToAnAutoscalerForAsLongAsOneTargetsTheWorkload(boolean declared) {
    Function<String, ApplicationSpec.Source> source =
        web -> declared ? inline(web, AUTOSCALER) : inline(web);
    if (!declared) {
      cluster.apply(ns, "someone", AUTOSCALER);
    }
    TestApplication shop = application("shop", source.apply(deployment("web")));
    shop.wake();
    awaitAutoscalerKnown(shop);

    scaleAndRollOut(shop, 3);
    assertThat(shop.changes()).allMatch(line -> line.startsWith("created"));
    assertThat(shop.status().sync()).isEqualTo(ApplicationStatus.SyncState.SYNCED);

    String next = deployment("web").replace("web:1", "web:2");
    shop.source = source.apply(next);
    assertThat(shop.preview(shop.source).get(0).diff())
        .contains("web:2")
        .doesNotContain("replicas");
    shop.wake();
    assertThat(web().at("/spec/template/spec/containers/0/image").asText()).isEqualTo("web:2");
    assertThat(web().at("/spec/replicas").asInt()).isEqualTo(3);

    cluster.finishRollout(ns, "web");
    shop.source = inline(next);
    shop.wake();
    if (!declared) {
      cluster.delete(ResourceType.AUTOSCALER, ns, "web");
    }
    shop.until(() -> web().at("/spec/replicas").asInt() == 1);
  }

  @Test
  void anIgnoredFieldIsNoDriftAndOutlastsAHealOfItsNeighbour() {
    TestApplication shop =
        application("shop", inline(configMap("a").replace("blue", "blue, size: small")));
    shop.ignoreDifferences =
        List.of(new IgnoreDifference(null, "ConfigMap", null, "a", List.of("/data/size")));
    shop.wake();

    cluster.calls.clear();
    cluster.patch(CONFIG_MAP, ns, "a", "data: {size: large}");
    shop.until(() -> !cluster.calls.isEmpty());
    shop.wake();
    assertThat(shop.changes()).containsExactly("created a");

    cluster.patch(CONFIG_MAP, ns, "a", "data: {colour: red}");
    shop.awaitChanges("updated a");
    assertThat(cluster.get(CONFIG_MAP, ns, "a").path("data"))
        .hasToString("{\"colour\":\"blue\",\"size\":\"large\"}");
  }

  @Test
  void aGeneratedPasswordCanBeLeftToTheCluster() {
    String login = "{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: %s}}";
    TestApplication shop = application("shop", inline(login.formatted("b25l")));
    shop.ignoreDifferences =
        List.of(new IgnoreDifference(null, "Secret", null, "db", List.of("/data")));
    shop.wake();

    shop.source = inline(login.formatted("dHdv"));
    shop.restartOn(newEngine());
    shop.awaitReason("Ready");

    assertThat(cluster.get(TestCluster.SECRET, ns, "db").at("/data/password").asText())
        .isEqualTo("b25l");
  }

  @Test
  void aFieldInsideAListCanBeIgnored() {
    TestApplication shop = application("shop", inline(deployment("web")));
    String image = "/spec/template/spec/containers/0/image";
    shop.ignoreDifferences =
        List.of(new IgnoreDifference("apps", "Deployment", ns, null, List.of(image)));
    shop.wake();
    cluster.apply(
        ns,
        "image-updater",
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: web, image: 'web:9'}]}}}}");
    cluster.finishRollout(ns, "web");
    shop.awaitReason("Ready");
    assertThat(web().at(image).asText()).isEqualTo("web:9");
    assertThat(shop.changes()).containsExactly("created web");
  }

  /** The server's own admission plugins change an object at the same stage as webhooks do. */
  @Test
  void whatAdmissionMakesOfADeclaredFieldIsNoDrift() {
    cluster.apply(
        ns, "someone", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}");
    TestApplication shop =
        application(
            "shop",
            inline(
                "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {tolerations: [{key: a, operator: Exists}], containers: [{name: c, image: i}]}}"));
    shop.wake();
    assertThat(
            cluster.kubectl.pods().inNamespace(ns).withName("p").get().getSpec().getTolerations())
        .hasSizeGreaterThan(1);

    cluster.calls.clear();
    shop.restartOn(newEngine());
    shop.sync();
    assertThat(cluster.writes()).isEmpty();
  }

  @Test
  void aFightWithAnotherControllerBacksOffAndNamesIt() {
    TestApplication shop = synced(configMap("a"));
    for (int round = 0; round < 20 && !contested(shop); round++) {
      cluster.apply(
          ns,
          "colour-operator",
          "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {colour: red}}");
      shop.until(() -> contested(shop) || colourOf("a").equals("blue"));
    }
    shop.until(() -> shop.changes().contains("filtered a"));
    assertThat(shop.results.toString()).contains("each heal is undone by colour-operator");

    shop.until(() -> colourOf("a").equals("blue"));
    shop.awaitReason("Ready");
  }

  @ParameterizedTest
  @CsvSource({
    "kubectl-client-side-apply, false",
    "kubectl, true",
    "argocd-controller, false",
    "argocd-controller, true",
    "kustomize-controller, true"
  })
  void anotherToolsObjectIsAdoptedInPlaceAndItsOwnFieldsGo(String tool, boolean serverSide) {
    String theirs =
        deployment("web")
            .replace(
                "{name: web}",
                "{name: web, labels: {tracking: old}, finalizers: [example.com/keep], annotations: {example.com/tool: old}}")
            .replace("replicas: 1", "replicas: 1\n  minReadySeconds: 9");
    if (serverSide) {
      cluster.apply(ns, tool, theirs);
    } else {
      cluster.create(DEPLOYMENT, ns, tool, theirs);
    }
    cluster.apply(
        ns,
        "monitor",
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {watched: 'yes'}}}");
    JsonNode before = web();

    TestApplication shop = application("shop", inline(deployment("web")));
    assertThat(
            shop.preview(shop.source)
                .get(0)
                .diff()
                .lines()
                .skip(2)
                .filter(line -> line.matches("[-+].*")))
        .containsExactly(
            "-  annotations:",
            "-    example.com/tool: old",
            "-    tracking: old",
            "-  minReadySeconds: 9");
    assertThat(shop.preview(inline(theirs)))
        .singleElement()
        .extracting(Preview.Change::impact)
        .isEqualTo(Preview.Impact.NOTE);
    shop.wake();

    assertThat(shop.last().changes()).containsExactly("updated web");
    assertThat(web().at("/metadata/uid")).isEqualTo(before.at("/metadata/uid"));
    assertThat(web().at("/spec/template")).isEqualTo(before.at("/spec/template"));
    assertThat(web().toString()).doesNotContain("minReadySeconds", "tracking", "example.com/tool");
    assertThat(web().at("/metadata/labels/watched").asText()).isEqualTo("yes");
    assertThat(web().at("/metadata/finalizers")).hasSize(1);
    cluster.calls.clear();
    shop.sync();
    assertThat(cluster.writes()).isEmpty();
  }

  private void awaitAutoscalerKnown(TestApplication shop) {
    shop.until(() -> shop.stored().contains(IgnoredFields.REPLICAS));
  }

  private void scaleAndRollOut(TestApplication shop, int replicas) {
    cluster.kubectl.apps().deployments().inNamespace(ns).withName("web").scale(replicas);
    cluster.finishRollout(ns, "web");
    shop.until(() -> !shop.report.readiness().message().contains("Deployment"));
  }

  private static boolean contested(TestApplication application) {
    return application.report.readiness().reason().equals("Contested");
  }

  private JsonNode web() {
    return cluster.get(DEPLOYMENT, ns, "web");
  }
}
