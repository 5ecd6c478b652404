package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.gateway.secrets.SecretWriter;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.WatchEvent;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.preview.Diff;
import dev.slipway.model.preview.FieldChange;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@QuarkusTest
@QuarkusTestResource(RealServers.class)
class RestApiTest extends GatewayUnderTest {
  @Inject SecretWriter secrets;

  @Inject ManagementCluster management;

  @Test
  void describesItsRoutes() {
    assertThat(send(request("/q/openapi")).text())
        .contains("/api/v1/apply", "/api/v1/namespaces/{namespace}/{plural}/{name}/results");
  }

  @Test
  void storesWithDefaultsAndCountsGenerationsOfTheSpecAlone() {
    assertThat(apply(application("shop", "a")).json().at("/items/0/action").asText())
        .isEqualTo("created");
    assertThat(apply(application("shop", "a")).json().at("/items/0/action").asText())
        .isEqualTo("unchanged");
    assertThat(
            apply(application("shop", "a").replace("name: shop", "name: shop, labels: {a: b}"))
                .json()
                .at("/items/0/generation")
                .asInt())
        .isEqualTo(1);
    assertThat(apply(application("shop", "b")).json().at("/items/0/generation").asInt())
        .isEqualTo(2);

    Resource stored = resource("applications/shop");
    assertThat(stored.spec().at("/sync/interval").asText()).isEqualTo("1m");
    assertThat(stored.status().condition("Ready").orElseThrow().reason()).isEqualTo("NotObserved");
    broker.awaitEvent(
        TOPICS.desiredState(),
        event ->
            event.path("subject").asText().equals(stored.key().toString())
                && event.at("/data/metadata/generation").asInt() == 2);
  }

  @Test
  void oneBadDocumentStoresNothingOfTheRequest() {
    Answer answer =
        apply(
            secret("token", "s3cret"),
            application("good", "a"),
            application("bad", "a").replace("clusterRef", "clustrRef"));

    assertThat(answer.status()).isEqualTo(422);
    assertThat(answer.contentType()).startsWith(Problem.CONTENT_TYPE);
    assertThat(answer.problem().errors())
        .extracting(Violation::document, Violation::line, Violation::field, Violation::message)
        .contains(tuple(2, 14, "spec.clustrRef", "unknown field; did you mean \"clusterRef\"?"));
    assertThat(get("applications").json().path("items")).isEmpty();
    assertThat(management.secret(namespace, "token")).isEmpty();
  }

  @Test
  void refusesACycleThroughStoredApplications() {
    apply(needing("a", "b"), needing("b", "c"));

    assertThat(apply(needing("c", "a")).problem().detail())
        .isEqualTo("Application c: spec.dependsOn: makes a cycle: c -> a -> b -> c");
    assertThat(apply(needing("c", "a"), needing("b", "d")).status()).isEqualTo(200);
  }

  @Test
  void refusesAHealthCheckThatDoesNotCompile() {
    Answer answer =
        apply(
            with("shop", "healthChecks: [{apiVersion: a.io/v1, kind: A, healthy: stauts.ready}]"));

    assertThat(answer.problem().detail()).contains("spec.healthChecks[0].healthy", "'stauts'");
  }

  private String needing(String name, String other) {
    return with(name, "dependsOn: [{kind: Application, name: " + other + "}]");
  }

  private String with(String name, String field) {
    return application(name, "a").replace("{clusterRef", "{" + field + ", clusterRef");
  }

  @Test
  void aRuleAgainstTheStoreRefusesTheWholeRequestToo() {
    apply(controlPlane("first", ", bootstrap: true"));

    Answer answer =
        apply(
            secret("token", "s3cret"),
            controlPlane("first", "").replace("clusterRef: edge", "clusterRef: other"),
            application("shop", "a"));

    assertThat(answer.problem().errors())
        .extracting(Violation::field)
        .containsExactly("spec.clusterRef");
    assertThat(apply(controlPlane("second", ", bootstrap: true")).problem().detail())
        .contains("spec.bootstrap", "Machine first already has");
    assertThat(get("applications/shop").status()).isEqualTo(404);
    assertThat(management.secret(namespace, "token")).isEmpty();
  }

  @Test
  void aDryRunStoresNothingAndAMisspeltOneIsRefused() {
    assertThat(
            applyWith("&dryRun=true", application("shop", "a"), secret("token", "x"))
                .json()
                .findValuesAsText("action"))
        .containsExactly("created", "created");
    assertThat(applyWith("&dryrun=true", application("shop", "a")).problem().detail())
        .contains("did you mean \"dryRun\"");
    assertThat(applyWith("&dryRun=yes", application("shop", "a")).status()).isEqualTo(400);

    assertThat(get("applications/shop").status()).isEqualTo(404);
    assertThat(management.secret(namespace, "token")).isEmpty();
  }

  @Test
  void whatWasReadCanBePutBackUntilItIsStale() {
    apply(application("shop", "a"));
    String read = get("applications/shop").text();

    assertThat(
            call("PUT", "applications/shop", read.replace("\"path\":\"a\"", "\"path\":\"b\""))
                .status())
        .isEqualTo(200);
    assertThat(call("PUT", "applications/shop", read).status()).isEqualTo(409);
    assertThat(call("PUT", "applications/other", application("shop", "c")).status()).isEqualTo(400);
    assertThat(resource("applications/shop").spec().at("/source/git/path").asText()).isEqualTo("b");
  }

  @Test
  void secretMaterialGoesToTheManagementClusterAndNoTopic() {
    String inline =
        document(
            "Application",
            "shop",
            "{clusterRef: edge, source: {inline: [{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: marked-1}}]}}");
    String machine = controlPlane("cp", ", talosConfig: {generateType: none, data: marked-2}");

    assertThat(apply(inline, machine, secret("token", "marked-3")).status()).isEqualTo(200);

    assertThat(
            apply(inline, machine, secret("token", "marked-3")).json().findValuesAsText("action"))
        .containsOnly("unchanged");
    SecretKeyRef config =
        Kinds.MACHINE.readSpec(resource("machines/cp").spec()).talosConfig().dataFrom();
    assertThat(management.secretValue(namespace, config)).contains("marked-2");
    assertThat(management.secretValue(namespace, new SecretKeyRef("token", "value")))
        .contains("marked-3");
    assertThat(apply(secret(config.name(), "other")).status()).isEqualTo(409);
    broker.awaitEvent(
        TOPICS.desiredState(),
        event -> event.path("subject").asText().equals("Application/" + namespace + "/shop"));
    assertThat(broker.records(TOPICS.desiredState()))
        .noneMatch(record -> String.valueOf(record.value()).contains("marked-"));

    call("DELETE", "machines/cp", "");
    report(resource("machines/cp"), Status.DELETED);
    awaitGone("machines/cp");
    assertThat(management.secret(namespace, config.name())).isEmpty();
  }

  @Test
  void aMovedSecretServesOnlyItsOwnResourceAndGoesWithItWhateverItsLastSpec() {
    apply(
        document(
            "Application",
            "shop",
            "{clusterRef: edge, source: {inline: [{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: one}}]}}"),
        controlPlane("cp", ", talosConfig: {generateType: none, data: two}"));
    JsonNode shop = resource("applications/shop").spec();
    String machine = resource("machines/cp").spec().toString();
    String moved = shop.findValue(ApplicationSpec.MOVED_TO_ANNOTATION).asText();

    Answer copies =
        apply(
            document("Application", "copy", shop.toString()), document("Machine", "copy", machine));
    assertThat(copies.json().findValuesAsText("field"))
        .containsExactlyInAnyOrder("spec.source.inline", "spec.talosConfig.dataFrom.name");
    assertThat(get("machines/copy").status()).isEqualTo(404);
    assertThat(
            apply(
                    document("Application", "shop", shop.toString()),
                    document("Machine", "cp", machine))
                .json()
                .findValuesAsText("action"))
        .containsExactly("unchanged", "unchanged");

    assertThat(apply(application("shop", "a")).status()).isEqualTo(200);
    // A gateway that wakes up late, about an earlier resource of this name.
    Resource present = resource("applications/shop");
    secrets.deleteMoved(
        Desired.of(present.kind(), present.metadata(), present.spec()), () -> false);
    assertThat(management.secret(namespace, moved)).isPresent();
    call("DELETE", "applications/shop", "");
    report(resource("applications/shop"), Status.DELETED);
    awaitGone("applications/shop");
    assertThat(management.secret(namespace, moved)).isEmpty();
  }

  @Test
  void aDiffStoresNothingAndNeverTakesSilenceForNoChange() {
    apply(cluster(true), controlPlane("one", ""));

    Answer answer =
        send(
            request("/api/v1/diff?timeout=1ms")
                .POST(HttpRequest.BodyPublishers.ofString(cluster(false))));

    assertThat(Json.read(answer.text(), Diff.class).items())
        .extracting(Diff.Item::name, Diff.Item::fields, Diff.Item::fault)
        .containsExactly(
            tuple(
                "edge",
                List.of(
                    new FieldChange(
                        "spec.deletionProtection", BooleanNode.TRUE, BooleanNode.FALSE)),
                "its service did not answer within 1ms"),
            tuple("one", List.of(), "its service did not answer within 1ms"));
    assertThat(get("clusters/edge/diff?delete=true").problem().detail())
        .contains("deletionProtection");
    apply(cluster(false));
    assertThat(get("clusters/edge/diff?delete=true&timeout=1ms").json().findValuesAsText("action"))
        .containsExactly("deleting", "deleting");
    assertThat(resource("machines/one").metadata().deleting()).isFalse();
  }

  @Test
  void listsInPagesAndByLabel() {
    apply(
        IntStream.range(0, 5)
            .mapToObj(
                i ->
                    application("app-" + i, "a")
                        .replace(
                            "namespace:", "labels: {even: '" + (i % 2 == 0) + "'}, namespace:"))
            .toArray(String[]::new));

    JsonNode first = get("applications?limit=2&labelSelector=even%3Dtrue").json();
    JsonNode second =
        get("applications?limit=2&labelSelector=even%3Dtrue&continue="
                + first.path("continue").asText())
            .json();

    assertThat(first.findValuesAsText("name")).containsExactly("app-0", "app-2");
    assertThat(second.findValuesAsText("name")).containsExactly("app-4");
    assertThat(second.has("continue")).isFalse();
  }

  @Test
  void aProtectedClusterAndItsLastControlPlaneCannotBeDeleted() {
    apply(cluster(true), controlPlane("one", ""), controlPlane("two", ""));

    assertThat(call("DELETE", "clusters/edge", "").problem().detail())
        .contains("deletionProtection");
    assertThat(call("DELETE", "machines/one", "").status()).isEqualTo(200);
    assertThat(call("DELETE", "machines/two", "").problem().detail())
        .contains("last control plane");
  }

  @Test
  void aClusterGoesAfterItsMachinesAndOnlyOnceTheirOwnerIsDone() {
    apply(cluster(false), controlPlane("one", ""));

    assertThat(call("DELETE", "clusters/edge", "").json().findValuesAsText("name"))
        .containsExactly("edge", "one");
    assertThat(apply(controlPlane("two", "")).status()).isEqualTo(409);
    report(resource("clusters/edge"), Status.DELETED);
    await().until(() -> resource("clusters/edge").status().phase().equals(Status.DELETED));
    report(resource("machines/one"), Status.DELETED);

    awaitGone("clusters/edge");
    assertThat(get("machines/one").status()).isEqualTo(404);
    await()
        .until(
            () ->
                broker
                        .last(TOPICS.desiredState(), "Cluster/" + namespace + "/edge")
                        .orElseThrow()
                        .value()
                    == null);
  }

  @Test
  void anActionStaysInTheDesiredStateUntilItIsAcknowledged() {
    apply(application("shop", "a"));
    Resource shop = resource("applications/shop");
    String id =
        call("POST", "applications/shop/actions/suspend", "")
            .json()
            .at("/items/0/actionId")
            .asText();
    await()
        .until(
            () ->
                broker
                    .last(TOPICS.desiredState(), shop.key())
                    .filter(record -> record.value().contains(id))
                    .isPresent());

    report(
        shop,
        "Synced",
        new Action.Acknowledgement(
            id, Action.Verb.SUSPEND, true, null, null, null, null, null, null));

    await()
        .untilAsserted(
            () ->
                assertThat(broker.last(TOPICS.desiredState(), shop.key()).orElseThrow().value())
                    .doesNotContain(id)
                    .contains("\"suspended\":true"));
    assertThat(call("POST", "applications/shop/actions/approve", "").problem().detail())
        .isEqualTo("nothing is held for approval");
  }

  @Test
  void aWatchTellsWhatExistsAndThenEachChange() {
    apply(application("shop", "a"));
    List<String> seen = new CopyOnWriteArrayList<>();
    var lines =
        HTTP.sendAsync(
                request("/api/v1/namespaces/" + namespace + "/applications?watch=true").build(),
                HttpResponse.BodyHandlers.ofLines())
            .join()
            .body();
    var reading =
        CompletableFuture.runAsync(
            () ->
                lines
                    .filter(line -> line.startsWith("data: "))
                    .map(line -> Json.read(line.substring(6), WatchEvent.class))
                    .limit(4)
                    .forEach(
                        event ->
                            seen.add(
                                event.type()
                                    + (event.object() == null
                                        ? ""
                                        : " " + event.object().status().phase()))));
    await().until(() -> seen.size() == 2);
    report(resource("applications/shop"), "Synced");
    await().until(() -> seen.size() == 3);
    call("DELETE", "applications/shop?orphan=true", "");

    assertThat(reading).succeedsWithin(KafkaTestClient.PATIENCE);
    lines.close();
    assertThat(seen)
        .containsExactly("ADDED Pending", "SYNCED", "MODIFIED Synced", "DELETED Synced");
  }

  @Test
  void servesAResultOnlyOnceAllItsPartsAreIn() {
    apply(application("shop", "a"));
    Resource shop = resource("applications/shop");
    Desired subject = Desired.of(shop.kind(), shop.metadata(), shop.spec());
    List<ApplyRef> plan =
        IntStream.range(0, 30).mapToObj(i -> ApplyRef.of("ConfigMap", "shop/c" + i)).toList();
    ApplyResult older =
        ApplyResult.of(subject, "a", "spec", Instant.EPOCH, Instant.EPOCH, Outcomes.NONE);
    ApplyResult large =
        ApplyResult.of(
            subject,
            "b",
            "spec",
            Instant.EPOCH,
            Instant.EPOCH,
            Outcomes.notAttemptedAll(plan, Outcome.Reason.FILTERED, null));
    List<ApplyResult> parts = large.split(500);

    publish(parts.get(0), 20);
    publish(parts.get(0), 20);
    publish(older, 10);
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(
            () ->
                get("applications/shop/results")
                    .json()
                    .findValuesAsText("revision")
                    .equals(List.of("a")));
    parts.stream().skip(1).forEach(part -> publish(part, 20 + part.part()));

    await()
        .untilAsserted(
            () ->
                assertThat(get("applications/shop/results").json().path("items"))
                    .map(item -> Json.read(item, ApplyResult.class))
                    .containsExactly(large, older));
  }

  @Test
  void namesTheLimitThatARequestIsPast() {
    assertThat(apply("#" + "x".repeat(InputLimits.DEFAULT.requestBytes())).problem().detail())
        .contains("32 MiB");
    assertThat(
            apply(application("big", "x".repeat(InputLimits.DEFAULT.resourceBytes())))
                .problem()
                .detail())
        .contains("900 KiB");
  }

  @ParameterizedTest
  @CsvSource({
    "GET, widgets, 404",
    "GET, clusters/a%00b, 400",
    "GET, clusters/a/b/c, 404",
    "PATCH, clusters/a, 405",
    "GET, clusters?limit=0, 400"
  })
  void everyErrorIsAProblem(String method, String path, int status) {
    Answer answer = call(method, path, "");

    assertThat(answer.contentType()).startsWith(Problem.CONTENT_TYPE);
    assertThat(answer.problem().status()).isEqualTo(status).isEqualTo(answer.status());
  }

  private void publish(ApplyResult result, long sequence) {
    broker.send(
        TOPICS.applyResults(),
        result.subject(),
        Json.text(
            CloudEvent.of("/test", EventTypes.APPLY_RESULT, result.subject(), sequence, result)));
  }

  private static String secret(String name, String value) {
    return "apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\nstringData: {value: %s}\n"
        .formatted(name, value);
  }
}
