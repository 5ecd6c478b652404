package dev.slipway.reconciler.sync;

import static dev.slipway.model.kinds.promotion.RolloutStatus.Result.PROMOTED;
import static dev.slipway.model.kinds.promotion.RolloutStatus.Result.ROLLED_BACK;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.yaml.Documents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * If {@code SLIPWAY_CORPUS} has the Gateway API's definition, the API server checks every route
 * against its schema and rules. Without, it takes any, and one test is reported as skipped.
 */
class CanaryRouteTest extends CanaryFixture {
  private static final ResourceType HTTP_ROUTE =
      new ResourceType("gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes", true);
  private static final ResourceType POLICY =
      new ResourceType("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", true);
  private static final Optional<Path> REAL_DEFINITION =
      Optional.ofNullable(System.getenv("SLIPWAY_CORPUS"))
          .map(corpus -> Path.of(corpus, "gateway-api/gateway.networking.k8s.io_httproutes.yaml"))
          .filter(Files::exists);
  private static final String MINIMAL_DEFINITION =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata:
        name: httproutes.gateway.networking.k8s.io
        annotations: {api-approved.kubernetes.io: "unapproved, for a test"}
      spec:
        group: gateway.networking.k8s.io
        scope: Namespaced
        names: {kind: HTTPRoute, plural: httproutes}
        versions:
          - name: v1
            served: true
            storage: true
            subresources: {status: {}}
            schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      """;
  private static final String ROUTE =
      """
      apiVersion: gateway.networking.k8s.io/v1
      kind: HTTPRoute
      metadata: {name: shop, annotations: {slipway.dev/prune: "false"}}
      spec:
        parentRefs: [{name: public}]
        rules:
          - matches: [{path: {value: /images}}]
            backendRefs: [{name: images, port: 80}]
          - matches: [{path: {value: /search}}]
            backendRefs: [{name: web, port: 80, weight: 600000}, {name: legacy, port: 80, weight: 200000}]
          - filters: [{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: via, value: shop}]}}]
            backendRefs: [{name: web, port: 80}]
      """;
  private static final List<String> AS_DECLARED =
      List.of("images=1", "web=600000 legacy=200000", "web=1");

  @BeforeAll
  static void defineRoutes() throws IOException {
    String definition =
        REAL_DEFINITION.isPresent() ? Files.readString(REAL_DEFINITION.get()) : MINIMAL_DEFINITION;
    KubeApi api = new KubeApi(cluster.kubectl);
    api.create(
        new ResourceType(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            "customresourcedefinitions",
            false),
        Documents.read(definition).get(0).content());
    await()
        .until(
            () ->
                api.find("/apis/" + HTTP_ROUTE.apiVersion()).isPresent()
                    && api.find(HTTP_ROUTE.path()).isPresent());
  }

  @Test
  void theRoutesOfTheseTestsAreCheckedByTheRealDefinition() {
    assumeTrue(REAL_DEFINITION.isPresent(), "SLIPWAY_CORPUS has no gateway-api folder");

    assertThatThrownBy(
            () -> cluster.create(HTTP_ROUTE, ns, "kubectl", ROUTE.replace("600000", "1000001")))
        .hasMessageContaining("less than or equal to 1000000");
  }

  @Test
  void aMirrorAndThenWeightsSplitTheTrafficUntilStableHasTheRevision() throws Exception {
    install(
        "shop",
        ROUTE,
        "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: closed}, spec: {podSelector: {matchLabels: {app: web}}}}");
    write("service", SERVICE.replace("8080", "9090"));
    release(2);

    assertThat(step(1, 0, true)).isZero();
    assertThat(traffic())
        .containsExactly(
            "images=1", "web=600000 legacy=200000 mirror:web-canary", "web=1 mirror:web-canary");
    assertThat(replicasOf(twin("web"))).isEqualTo(4);
    JsonNode labels = deployed(twin("web")).at("/spec/template/metadata/labels");
    JsonNode service = cluster.get(TestCluster.SERVICE, ns, twin("web")).path("spec");
    assertThat(labels.path("app").asText())
        .as("stable's Service must not select it")
        .isEqualTo("web-canary");
    assertThat(labels.properties()).containsAll(service.path("selector").properties());
    assertThat(service.at("/ports/0/targetPort").asInt()).isEqualTo(9090);
    assertThat(
            cluster
                .get(POLICY, ns, twin("closed"))
                .at("/spec/podSelector/matchExpressions/0/values/0"))
        .isEqualTo(labels.path("slipway.dev/canary"));

    assertThat(step(2, 5, false)).isEqualTo(5);
    List<String> split =
        List.of("images=1", "web=950000 legacy=333400 web-canary=50000", "web=95 web-canary=5");
    assertThat(traffic()).isEqualTo(split);
    assertThat(replicasOf(twin("web"))).isEqualTo(1);
    cluster.patch(
        HTTP_ROUTE, ns, "shop", "{spec: {rules: [{backendRefs: [{name: web, port: 80}]}]}}");
    shop.until(() -> traffic().equals(split));

    assertThat(step(3, 100, false)).isEqualTo(100);
    shop.rollouts.decide(PROMOTED);
    shop.until(() -> imageOf("web").equals("web:2"));
    shop.wake();
    assertThat(traffic()).last().isEqualTo("web=0 web-canary=100");
    awaitReady();

    assertThat(traffic()).isEqualTo(AS_DECLARED);
    assertThat(canaryObjects()).isEmpty();
    assertThat(cluster.get(POLICY, ns, twin("closed")).isMissingNode()).isTrue();
    assertThat(diff()).isEmpty();
  }

  @Test
  void trafficMovesOnlyWhenTheCanaryAndTheGatewayAreReadyAndReturnsFirst() throws Exception {
    install("shop", ROUTE);
    gatewayAnswers("True");
    release(2);

    shop.rollouts.want(1, 25, false);
    shop.until(() -> imageOf(twin("web")).equals("web:2"));
    shop.wake();
    assertThat(traffic()).isEqualTo(AS_DECLARED);
    whilePodsStart(() -> String.valueOf(canary().waitingFor()).contains("has not seen the change"));
    gatewayAnswers("False");
    assertThat(canary().waitingFor()).contains("Accepted is not true");
    assertThat(canary().reached()).isNull();
    gatewayAnswers("True");
    assertThat(canary().reached()).isEqualTo(new CanaryState.Reached(1, 25, true));

    shop.rollouts.decide(ROLLED_BACK);
    shop.until(() -> traffic().equals(AS_DECLARED));
    shop.wake();
    assertThat(canaryObjects()).as("until the gateway has followed").hasSize(2);
    gatewayAnswers("True");
    awaitRejection();
    assertThat(canaryObjects()).isEmpty();
  }

  @Test
  void aCanaryThatLosesItsPodsLosesItsTrafficAndAKeptRouteOutlivesItWhole() throws Exception {
    install("shop", ROUTE);
    release(2);
    step(1, 25, false);

    cluster.delete(TestCluster.DEPLOYMENT, ns, twin("web"));
    shop.until(
        () ->
            traffic().equals(AS_DECLARED)
                && canary().reached() != null
                && !canary().reached().ready());
    step(1, 25, false);

    shop.delete();
    shop.awaitReason("Deleted");
    assertThat(traffic()).containsExactly("images=1", "web=1000000 legacy=333400", "web=100");
    assertThat(canaryObjects()).isEmpty();
  }

  @Test
  void aPassedCanaryGetsAllTrafficWhileStableHasNoPod() throws Exception {
    install("shop", ROUTE);
    release(2);
    step(1, 25, false);

    promoteIntoAnOutage();
    shop.until(() -> traffic().get(2).equals("web=0 web-canary=100"));

    cluster.finishRollout(ns, "web");
    awaitReady();
    assertThat(traffic()).isEqualTo(AS_DECLARED);
  }

  @Test
  void aMissingRouteOrAMirrorWithoutOneIsNamed() throws Exception {
    install("shop");
    write("web", web(2, 4));
    String next = push();
    shop.awaitReason("RouteNotFound");
    assertThat(shop.rollouts.names).isEmpty();

    shop.runAfter(() -> shop.promotion = new ApplicationSpec.Promotion("standard", null));
    awaitRolloutOf(next);
    shop.rollouts.want(1, 0, true);
    awaitRejection();

    assertThat(shop.report.readiness().message())
        .contains("mirrors traffic", "spec.promotion.httpRoute");
    assertThat(imageOf("web")).isEqualTo("web:1");
  }

  /** Each rule's backends and mirrors. */
  private List<String> traffic() {
    return cluster
        .get(HTTP_ROUTE, ns, "shop")
        .at("/spec/rules")
        .valueStream()
        .map(
            rule ->
                Stream.concat(
                        rule.path("backendRefs")
                            .valueStream()
                            .map(
                                backend ->
                                    backend.path("name").asText()
                                        + "="
                                        + backend.path("weight").asInt(1)),
                        rule.findValues("backendRef").stream()
                            .map(mirror -> "mirror:" + mirror.path("name").asText()))
                    .collect(joining(" "))
                    .replaceAll("-canary-\\w+", "-canary"))
        .toList();
  }

  private void gatewayAnswers(String accepted) {
    ObjectNode route = cluster.get(HTTP_ROUTE, ns, "shop").deepCopy();
    String status =
        """
        parents:
          - parentRef: {name: public}
            controllerName: example.com/gateway
            conditions:
              - {type: Accepted, status: "%s", observedGeneration: %s, reason: Test, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}
        """
            .formatted(accepted, route.at("/metadata/generation"));
    route.set("status", Documents.read(status).get(0).content());
    cluster.kubectl.raw(
        HTTP_ROUTE.path(new ObjectId("", "", ns, "shop")) + "/status", "PUT", Json.text(route));
    shop.wake();
  }
}
