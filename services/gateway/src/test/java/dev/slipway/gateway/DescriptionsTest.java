package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testkit.ApiDocument;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The OpenAPI and AsyncAPI documents that the gateway serves, against what it really does. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class DescriptionsTest extends GatewayUnderTest {
  private static final String ALL = "/api/v1/namespaces/{namespace}/{plural}";
  private static final String ONE = ALL + "/{name}";

  private JsonNode openApi;
  private ApiDocument rest;

  @BeforeEach
  void readOpenApi() {
    openApi = send(request("/q/openapi?format=json")).json();
    rest = new ApiDocument(openApi);
  }

  @Test
  void everyRouteHasItsAnswerAndItsRefusalDescribed() {
    assertThat(openApi.at("/components/securitySchemes/SecurityScheme/scheme").asText())
        .isEqualTo("bearer");
    assertThat(openApi.path("paths").has(ONE)).isTrue();
    for (var path : openApi.path("paths").properties()) {
      for (JsonNode operation : path.getValue()) {
        assertThat(operation.has("summary")).as(path.getKey()).isTrue();
        assertThat(operation.at("/responses/default").isObject()).as(path.getKey()).isTrue();
      }
    }
  }

  @Test
  void everyReferenceResolvesAndEveryOperationHasItsOwnId() {
    assertThat(openApi.findValuesAsText("$ref"))
        .isNotEmpty()
        .allMatch(ref -> openApi.at(ref.substring(1)).isObject());
    assertThat(openApi.path("paths").findValuesAsText("operationId")).doesNotHaveDuplicates();
  }

  @Test
  void aRouteTakesOnlyTheQueryParametersThatItDeclares() {
    assertThat(get("audit?limt=1").problem().detail())
        .contains("limt: unknown query parameter", "limit");
    assertThat(get("tokens?limit=1").problem().detail()).contains("unknown query parameter");
    assertThat(get("audit?who=a&who=b").problem().detail()).isEqualTo("who: is given twice");
    for (String flag : List.of("&dryRun", "&dryRun=", "&dryRun=yes", "&dryRun=TRUE")) {
      assertThat(applyWith(flag, application("shop", "a")).problem().detail())
          .isEqualTo("dryRun: must be true or false");
    }
    assertThat(get("applications/shop").status()).isEqualTo(404);
  }

  @Test
  void anEmptyQueryParameterCountsAsLeftOut() {
    apply(application("shop", "a"));

    assertThat(get("applications?limit=&continue=&labelSelector=").json().path("items")).hasSize(1);
    assertThat(get("audit?kind=&name=&who=").json().path("items")).hasSize(1);
    assertThat(call("POST", "applications/shop/actions/sync?only=&digest=&target=", "").status())
        .isEqualTo(200);
  }

  @Test
  void resultsAreJsonWhateverTheClientAccepts() {
    for (String accept : List.of("text/plain", "text/event-stream", "application/yaml")) {
      for (String path : List.of("/api/v1/whoami", "/api/v1/namespaces/none/targetpools/none")) {
        Answer answer = send(request(path).header("Accept", accept));

        assertThat(answer.contentType()).startsWith("application/json");
        assertThat(answer.json().isContainerNode()).isTrue();
      }
    }
  }

  @Test
  void aNewTokenIsNotCached() {
    var create =
        request("/api/v1/namespaces/" + namespace + "/tokens")
            .POST(HttpRequest.BodyPublishers.ofString("{name: ci, role: viewer}"));
    var response = HTTP.sendAsync(create.build(), HttpResponse.BodyHandlers.discarding()).join();

    assertThat(response.headers().allValues("Cache-Control")).containsExactly("no-store");
  }

  @Test
  void everyDescribedQueryParameterIsKnownToItsRoute() {
    for (var path : openApi.path("paths").properties()) {
      String url =
          path.getKey()
              .replace("{namespace}", namespace)
              .replace("{plural}", "clusters")
              .replace("{verb}", "sync")
              .replaceAll("\\{\\w+}", "none");
      for (var operation : path.getValue().properties()) {
        for (JsonNode parameter : operation.getValue().path("parameters")) {
          if (parameter.path("in").asText().equals("query")) {
            String asked = url + "?" + parameter.path("name").asText() + "=false";
            assertThat(
                    send(request(asked)
                            .method(
                                operation.getKey().toUpperCase(Locale.ROOT),
                                HttpRequest.BodyPublishers.noBody()))
                        .text())
                .as(asked)
                .doesNotContain("unknown query parameter", "no route takes");
          }
        }
      }
    }
  }

  @Test
  void restAnswersAreAsDescribed() {
    String shop = application("shop", "a");
    assertThat(
            rest.faults(
                operation("post", "/api/v1/apply")
                    + "/requestBody/content/application~1yaml/schema",
                content(shop)))
        .isEmpty();
    check(
        "post",
        "/api/v1/apply",
        200,
        apply(shop, application("blog", "a"), cluster(true), controlPlane("cp-1", "")));
    check("post", "/api/v1/apply", 200, applyWith("&dryRun=true", shop));
    check("post", "/api/v1/apply", 422, apply(shop.replace("clusterRef", "cluster")));
    check("put", ONE, 200, call("PUT", "applications/shop", application("shop", "b")));
    check("get", ALL, 200, get("applications?limit=1"));
    check("get", ALL, 200, get("rollouts"));
    check("get", "/api/v1/{plural}", 200, send(request("/api/v1/applications?limit=1")));
    for (String path : List.of("applications/shop", "clusters/edge", "machines/cp-1")) {
      check("get", ONE, 200, get(path));
    }
    check("get", ONE, 404, get("applications/none"));
    check("get", ONE + "/results", 200, get("applications/shop/results"));
    check("get", ONE + "/objects", 200, get("applications/shop/objects"));
    check("get", ONE + "/diff", 200, get("applications/shop/diff?timeout=1ms"));
    check("post", ONE + "/actions/{verb}", 200, call("POST", "applications/shop/actions/sync", ""));
    String tokens = "/api/v1/namespaces/{namespace}/tokens";
    check("post", tokens, 200, call("POST", "tokens", "{name: ci, role: viewer}"));
    check("get", tokens, 200, get("tokens"));
    check("delete", tokens + "/{name}", 200, call("DELETE", "tokens/ci", ""));
    check("get", "/api/v1/database", 200, send(request("/api/v1/database")));
    check("get", "/api/v1/whoami", 200, send(request("/api/v1/whoami")));
    check("get", "/api/v1/namespaces/{namespace}/audit", 200, get("audit"));
    check("delete", ONE, 200, call("DELETE", "applications/shop", ""));
    check("get", ONE, 200, get("applications/shop"));
  }

  @Test
  void theCheckNoticesAFieldThatIsMissingWrongOrUndescribed() {
    apply(application("shop", "a"));
    JsonNode shop = get("applications/shop").json();
    shop.withObject("/metadata").put("colour", "red").put("generation", "one").remove("uid");

    assertThat(rest.faults("/components/schemas/Resource", shop)).hasSize(3);
  }

  @Test
  void kafkaTrafficIsAsDescribed() {
    ApiDocument kafka = new ApiDocument(send(request("/q/asyncapi")).json());
    ObjectNode shop =
        Json.object().put("kind", "Application").put("namespace", namespace).put("name", "shop");
    for (CloudEvent event :
        List.of(
            CloudEvent.of("/ci", EventTypes.SPEC_APPLY, null, 2, content(application("shop", "a"))),
            CloudEvent.of(
                "/ci", EventTypes.SPEC_ACTION, null, 3, shop.deepCopy().put("verb", "sync")),
            CloudEvent.of("/ci", EventTypes.SPEC_DELETE, null, 4, shop),
            CloudEvent.of("/ci", EventTypes.SPEC_DELETE, null, 1, shop))) {
      assertThat(kafka.faultsOfEvent(TOPICS.spec(), Json.tree(event))).isEmpty();
      broker.send(TOPICS.spec(), namespace, Json.text(event));
    }

    Predicate<JsonNode> ours =
        event -> event.path("subject").asText().equals("Application/" + namespace + "/shop");
    for (var topic : Map.of(TOPICS.specReplies(), 4, TOPICS.desiredState(), 3).entrySet()) {
      assertThat(
              await()
                  .atMost(KafkaTestClient.PATIENCE)
                  .until(
                      () -> broker.events(topic.getKey(), ours),
                      events -> events.size() >= topic.getValue()))
          .allSatisfy(event -> assertThat(kafka.faultsOfEvent(topic.getKey(), event)).isEmpty());
    }
  }

  private void check(String method, String path, int status, Answer answer) {
    assertThat(answer.status()).as(answer.text()).isEqualTo(status);
    String schema =
        operation(method, path)
            + "/responses/"
            + (status == 200 ? "200" : "default")
            + "/content/"
            + answer.contentType().split(";", -1)[0].replace("/", "~1")
            + "/schema";
    assertThat(rest.faults(schema, answer.json())).as(method + " " + path).isEmpty();
  }

  private static String operation(String method, String path) {
    return "/paths/" + path.replace("/", "~1") + "/" + method;
  }

  private static JsonNode content(String yaml) {
    return Documents.read(yaml).get(0).content();
  }
}
