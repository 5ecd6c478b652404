package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.startup.ServiceStarter;
import dev.slipway.model.Action;
import dev.slipway.model.Condition;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.event.Topics;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.http.TestHTTPResource;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.microprofile.config.ConfigProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A running gateway, with a namespace for each test. The tests play the other services. */
abstract class GatewayUnderTest {
  static final Topics TOPICS = Topics.DEFAULT;
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final AtomicLong COUNT = new AtomicLong();

  @TestHTTPResource("/")
  URI root;

  @Inject ServiceStarter starter;
  KafkaTestClient broker;
  String namespace;
  String token;

  record Answer(int status, String contentType, String text) {
    JsonNode json() {
      return Json.read(text, JsonNode.class);
    }

    Problem problem() {
      return Json.read(text, Problem.class);
    }
  }

  @BeforeEach
  void awaitStart() {
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .pollDelay(Duration.ZERO)
        .untilAsserted(
            () -> assertThat(starter.troubles()).containsEntry("gateway", Optional.empty()));
    broker = newBroker();
    token = RealServers.TOKEN;
    namespace = "test-" + next();
  }

  @AfterEach
  void closeClients() {
    broker.close();
  }

  static KafkaTestClient newBroker() {
    return new KafkaTestClient(
        ConfigProvider.getConfig().getValue("kafka.bootstrap.servers", String.class));
  }

  static long next() {
    return COUNT.incrementAndGet();
  }

  HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(root.resolve(path)).header("Authorization", "Bearer " + token);
  }

  /** An event stream has no end, so its body is left out. */
  Answer send(HttpRequest.Builder request) {
    var response =
        HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofInputStream()).join();
    String type = response.headers().firstValue("Content-Type").orElse("");
    try (InputStream body = response.body()) {
      String text =
          type.startsWith("text/event-stream") ? "" : new String(body.readAllBytes(), UTF_8);
      return new Answer(response.statusCode(), type, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A call below this test's namespace. */
  Answer call(String method, String path, String body) {
    return send(
        request("/api/v1/namespaces/" + namespace + "/" + path)
            .method(method, HttpRequest.BodyPublishers.ofString(body)));
  }

  /** The value of a new named token of this test's namespace. */
  String newToken(String request) {
    return call("POST", "tokens", request).json().required("value").asText();
  }

  Answer get(String path) {
    return call("GET", path, "");
  }

  Answer apply(String... documents) {
    return applyWith("", documents);
  }

  Answer applyWith(String query, String... documents) {
    return send(
        request("/api/v1/apply?namespace=" + namespace + query)
            .POST(HttpRequest.BodyPublishers.ofString(String.join("---\n", documents))));
  }

  Resource resource(String path) {
    return Json.read(get(path).text(), Resource.class);
  }

  void awaitGone(String path) {
    await().atMost(KafkaTestClient.PATIENCE).until(() -> get(path).status() == 404);
  }

  void report(Resource resource, String phase, Action.Acknowledgement... answers) {
    report(resource, phase, Json.object(), answers);
  }

  void report(
      Resource resource, String phase, ObjectNode details, Action.Acknowledgement... answers) {
    report(
        resource,
        new Status(
            resource.metadata().generation(), phase, List.of(), null, List.of(answers), details));
  }

  void reportReady(Resource resource, ObjectNode details) {
    Condition ready =
        new Condition(
            Condition.READY, Condition.Truth.TRUE, "Ready", "All is well", null, Instant.now());
    report(
        resource,
        new Status(
            resource.metadata().generation(), "Ready", List.of(ready), null, List.of(), details));
  }

  void report(Resource resource, Status status) {
    String key = resource.key().toString();
    broker.send(
        TOPICS.status(),
        key,
        Json.text(
            CloudEvent.of(
                "/test",
                EventTypes.STATUS,
                key,
                next(),
                StatusUpdate.of(resource.key(), resource.metadata().uid(), status))));
  }

  String document(String kind, String name, String spec) {
    return "apiVersion: slipway.dev/v1alpha1\nkind: %s\nmetadata: {name: %s, namespace: %s}\nspec: %s\n"
        .formatted(kind, name, namespace, spec);
  }

  String application(String name, String path) {
    return document(
        "Application",
        name,
        "{clusterRef: edge, source: {git: {url: 'https://git.example.com/a.git', path: "
            + path
            + "}}}");
  }

  String cluster(boolean protectedFromDeletion) {
    return document(
        "Cluster",
        "edge",
        "{controlPlaneEndpoint: {host: 127.0.0.1}, talosVersion: v1.12.6, kubernetesVersion: v1.34.3, talosImage: {url: 'http://images.example.com/a.raw', checksum: abc}, deletionProtection: "
            + protectedFromDeletion
            + "}");
  }

  String controlPlane(String name, String more) {
    return document(
        "Machine", name, "{clusterRef: edge, role: controlplane, hostSelector: {}" + more + "}");
  }
}
