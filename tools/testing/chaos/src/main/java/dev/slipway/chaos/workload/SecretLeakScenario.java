package dev.slipway.chaos.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.chaos.site.LoopbackHttp;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Documents;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Sends marked values through each feature that takes a secret, on its good and its bad path. */
final class SecretLeakScenario implements UserScenario, AutoCloseable {
  private static final List<String> IN_THE_FILE =
      List.of(
          "password",
          "bearer token",
          "webhook URL",
          "age key",
          "SSH key",
          "unreadable values",
          "kubeconfig",
          "S3 key",
          "inline Secret",
          "Secret that the cluster refuses",
          "machine config");
  private static final String SECRET =
      "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: %s}}";

  private final ScenarioRepository repository;
  private final ChaosUser user;
  private final HttpServer rejectingServer;

  SecretLeakScenario(ScenarioRepository repository) {
    this.repository = repository;
    this.user = repository.user();
    try {
      rejectingServer =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rejectingServer.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"chaos\"");
          exchange.sendResponseHeaders(401, -1);
          exchange.close();
        });
    rejectingServer.start();
  }

  static String mark(ChaosUser user, String what) {
    String value = "marked" + UUID.randomUUID().toString().replace("-", "");
    user.journal().add(new UserEvent.SecretValue(what, value));
    return value;
  }

  @Override
  public void begin() {
    String application = repository.create("");
    commitAnotherSecret();
    user.apply(application);
  }

  @Override
  public void round(int number) {
    if (number == 1) {
      applyTheFile();
      makeAToken();
    }
    ResourceKey key = ChaosUser.key(Kinds.APPLICATION, repository.name());
    String revision = commitAnotherSecret();
    user.await(
        key,
        "to sync " + revision,
        now -> now.ready() && now.status().details().path("revision").asText().equals(revision));
    if (number == 1) {
      ask("/api/v1/apply", "password: [" + mark(user, "unreadable request"));
      ask("/api/v1/diff?timeout=10s", SECRET.formatted(mark(user, "Secret in a diff")));
      ask("/api/v1/diff?timeout=10s", changedInlineSecret());
      ask(
          "/api/v1/diff?timeout=10s&live=true",
          ChaosUser.template("tried-policy.yaml", Map.of("SERVER", server())));
    }
  }

  @Override
  public void close() {
    rejectingServer.stop(0);
  }

  private void applyTheFile() {
    Map<String, Object> values =
        new HashMap<>(
            Map.of("SERVER", server(), "CHARTS", HelmUpgradeScenario.charts(user).toUri()));
    values.put("PORT", rejectingServer.getAddress().getPort());
    IN_THE_FILE.forEach(what -> values.put(what, mark(user, what)));
    String documents = ChaosUser.template("secrets.yaml", values);
    Documents.read(documents).stream()
        .map(document -> document.content())
        .filter(resource -> resource.at("/metadata/name").asText().startsWith("stranded-"))
        .map(
            resource ->
                new ResourceKey(
                    resource.path("kind").asText(),
                    "default",
                    resource.at("/metadata/name").asText()))
        .forEach(key -> user.journal().add(new UserEvent.NeverReady(key)));
    user.apply(documents);
    user.change(
        ChaosUser.key(Kinds.PROMOTION_POLICY, "shop"),
        spec -> spec.putArray("webhooks").addObject().putObject("secretRef").put("name", "keys"));
    user.change(
        ChaosUser.key(Kinds.CLUSTER, "edge"),
        spec ->
            spec.withObject("/etcdBackup/s3")
                .put("bucket", "snapshots")
                .put("endpoint", "http://" + server())
                .put("credentialsSecret", "keys"));
  }

  private void makeAToken() {
    String answer =
        Eventually.get(
            "a named token",
            () -> {
              // A name of its own for each try, since a try that failed may have made one.
              var request = Map.of("name", "t-" + UUID.randomUUID(), "role", "viewer");
              return LoopbackHttp.bodyOf(
                  user.gateways()
                      .call("POST", "/api/v1/namespaces/default/tokens", Json.text(request)));
            });
    user.journal()
        .add(
            new UserEvent.SecretValue(
                "named token", Json.read(answer, JsonNode.class).required("value").asText()));
  }

  private String commitAnotherSecret() {
    return repository.commit(
        SECRET.formatted(mark(user, "Secret in git")),
        List.of(ApplyRef.of("Secret", null, repository.name(), "key")));
  }

  private String changedInlineSecret() {
    return """
        apiVersion: slipway.dev/v1alpha1
        kind: Application
        metadata: {name: inline-secret}
        spec: {clusterRef: edge, targetNamespace: inline-secret, source: {inline: [%s]}}
        """
        .formatted(SECRET.formatted(mark(user, "inline Secret in a diff")));
  }

  private void ask(String path, String body) {
    Eventually.until(
        "an answer from " + path,
        () -> {
          HttpResponse<String> answer = user.gateways().call("POST", path, body);
          user.journal().add(new UserEvent.Response(path, answer.body()));
          return answer.statusCode() < 500;
        });
  }

  private String server() {
    return "127.0.0.1:" + rejectingServer.getAddress().getPort();
  }
}
