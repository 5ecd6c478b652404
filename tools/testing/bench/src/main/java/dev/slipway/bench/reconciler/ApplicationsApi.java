package dev.slipway.bench.reconciler;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.model.Json;
import dev.slipway.model.Status;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Applies and syncs Applications through the REST API, and follows them with a watch. */
public final class ApplicationsApi {
  private static final String PATH = "/api/v1/namespaces/default/applications";
  private static final String CLUSTER = "target";
  private static final String DATA = "data:";

  private final HttpEndpoint gateway;
  private final Map<String, JsonNode> statuses = new HashMap<>();

  ApplicationsApi(HttpEndpoint gateway, String kubeconfig) {
    this.gateway = gateway;
    addCluster(gateway, kubeconfig);
    var unused = gateway.lines(PATH + "?watch=true", this::onEvent);
  }

  /** Adds the cluster that the Applications deploy to. */
  public static void addCluster(HttpEndpoint gateway, String kubeconfig) {
    ObjectNode cluster = named("slipway.dev/v1alpha1", "ExternalCluster", CLUSTER);
    cluster
        .putObject("spec")
        .putObject("kubeconfigSecretRef")
        .put("name", CLUSTER)
        .put("key", "value");
    apply(gateway, List.of(secret(CLUSTER, "value", kubeconfig), cluster));
  }

  public static ObjectNode secret(String name, String key, String value) {
    ObjectNode secret = named("v1", "Secret", name);
    secret.putObject("stringData").put(key, value);
    return secret;
  }

  static ObjectNode of(String name, Path repository, String path, String namespace) {
    return of(name, "file://" + repository, path, namespace);
  }

  public static ObjectNode of(String name, String url, String path, String namespace) {
    ObjectNode application = named("slipway.dev/v1alpha1", "Application", name);
    application
        .putObject("spec")
        .put("clusterRef", CLUSTER)
        .put("targetNamespace", namespace)
        .putObject("source")
        .putObject("git")
        .put("url", url)
        .put("path", path);
    return application;
  }

  /** From the request until every one of them is Ready. */
  Duration create(List<ObjectNode> applications) throws InterruptedException {
    long start = System.nanoTime();
    apply(gateway, applications);
    for (ObjectNode application : applications) {
      await(application.at("/metadata/name").asText(), ApplicationsApi::ready);
    }
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /** The time from a sync request, which fetches git, until a new result is Ready. */
  Duration sync(String name) throws InterruptedException {
    String before = lastResult(name);
    long start = System.nanoTime();
    gateway.post(PATH + "/" + name + "/actions/sync", "");
    awaitResultAfter(name, before);
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /**
   * From the request for a sync, as a push makes it, until the Application is Ready on the commit.
   */
  Duration timeToCommit(String name, String commit) throws InterruptedException {
    long start = System.nanoTime();
    gateway.post(PATH + "/" + name + "/actions/sync", "");
    await(name, status -> ready(status) && status.path("revision").asText().equals(commit));
    return Duration.ofNanos(System.nanoTime() - start);
  }

  synchronized String lastResult(String name) {
    return requireNonNull(statuses.get(name)).path(Status.LAST_RESULT_ID).asText();
  }

  void awaitResultAfter(String name, String before) throws InterruptedException {
    await(
        name,
        status -> ready(status) && !status.path(Status.LAST_RESULT_ID).asText().equals(before));
  }

  public static void apply(HttpEndpoint gateway, List<ObjectNode> documents) {
    gateway.post("/api/v1/apply", documents.stream().map(Json::text).collect(joining("\n---\n")));
  }

  private synchronized void await(String name, Predicate<JsonNode> wanted)
      throws InterruptedException {
    long deadline = System.nanoTime() + HttpEndpoint.TIMEOUT.toNanos();
    while (!wanted.test(statuses.getOrDefault(name, NullNode.instance))) {
      if (System.nanoTime() > deadline) {
        throw new IllegalStateException("Application " + name + " is stuck: " + statuses.get(name));
      }
      wait(1000);
    }
  }

  private synchronized void onEvent(String line) {
    if (line.startsWith(DATA)) {
      JsonNode object = Json.read(line.substring(DATA.length()), JsonNode.class).path("object");
      statuses.put(object.at("/metadata/name").asText(), object.path("status"));
      notifyAll();
    }
  }

  private static boolean ready(JsonNode status) {
    return status.path("sync").asText().equals("Synced")
        && status.path("phase").asText().equals("Ready");
  }

  private static ObjectNode named(String apiVersion, String kind, String name) {
    ObjectNode object = Json.object().put("apiVersion", apiVersion).put("kind", kind);
    object.putObject("metadata").put("name", name);
    return object;
  }
}
