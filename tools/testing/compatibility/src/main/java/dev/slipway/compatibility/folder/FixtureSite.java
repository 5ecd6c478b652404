package dev.slipway.compatibility.folder;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.compatibility.events.RecordedEvent;
import dev.slipway.compatibility.product.BuiltProduct;
import dev.slipway.compatibility.product.CommandRunner;
import dev.slipway.model.Json;
import dev.slipway.model.event.Topics;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.servers.FolderLock;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.UserFolders;
import dev.slipway.servers.kafka.KafkaUser;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.KafkaTestClient;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** Slipway running in a temporary folder, with access to its CLI, REST API and topics. */
public final class FixtureSite {
  static final String NAMESPACE = "/api/v1/namespaces/default/";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Work to do on a site. */
  public interface Task {
    void accept(FixtureSite site) throws IOException;
  }

  private final BuiltProduct product;
  private final Path folder;
  private final CommandRunner runner;
  private JsonNode environment = Json.object();

  private FixtureSite(BuiltProduct product, Path folder) {
    this.product = product;
    this.folder = folder;
    this.runner =
        new CommandRunner(
            folder,
            Map.of(
                "SLIPWAY_DIR",
                folder.toString(),
                "SLIPWAY_JAVA_OPTIONS",
                "-XX:TieredStopAtLevel=1",
                // The stored kubeconfig has to work for as long as the folder is kept.
                "SLIPWAY_CREDENTIALS_MAX_TTL",
                FixtureScenario.TEN_YEARS));
  }

  /**
   * Stops and deletes the site afterwards. A stored folder's addresses are fixed, so a lock lets
   * only one site run on a machine.
   */
  public static void inNewFolder(BuiltProduct product, Task task) {
    FolderLock.holding(
        UserFolders.cache(System.getenv()).resolve("compatibility"),
        () -> System.err.println("Waiting for another compatibility check"),
        () -> {
          try {
            FixtureSite site =
                new FixtureSite(product, Files.createTempDirectory("slipway-stored").toRealPath());
            site.runAndDiscard(task);
            return site;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private void runAndDiscard(Task task) throws IOException {
    HttpServer sources = SourceServer.start(folder.resolve(SourceServer.FOLDER));
    try {
      task.accept(this);
    } finally {
      sources.stop(0);
      if (Files.exists(folder.resolve("run"))) {
        down();
      }
      if (!Boolean.getBoolean("slipway.keep")) {
        PrivateFiles.delete(folder);
      }
    }
  }

  public Path folder() {
    return folder;
  }

  public void up(String... options) {
    run(List.of(product.command().toString(), "up", "--dir", folder.toString()), options);
    environment = Json.read(slipway("env", "-o", "json"), JsonNode.class);
  }

  public void down() {
    slipway("down");
  }

  public String slipway(String... arguments) {
    return run(List.of(product.command().toString()), arguments);
  }

  String run(List<String> program, String... arguments) {
    return runner.run(Stream.concat(program.stream(), Stream.of(arguments)).toArray(String[]::new));
  }

  String run(Tool tool, String... arguments) {
    return run(List.of(Toolchain.standard().find(tool).toString()), arguments);
  }

  String env(String name) {
    return environment.required(name).asText();
  }

  /** Every resource, as the gateway shows it now. */
  List<JsonNode> resources() {
    return Kinds.ALL.stream().flatMap(kind -> items(NAMESPACE + kind.plural())).toList();
  }

  static String routeOf(JsonNode resource) {
    return NAMESPACE
        + Kinds.named(resource.path("kind").asText()).orElseThrow().plural()
        + "/"
        + resource.at("/metadata/name").asText();
  }

  Stream<JsonNode> items(String route) {
    JsonNode page = call("GET", route, "");
    if (page.has("continue")) {
      throw new IllegalStateException(route + " has more than one page");
    }
    return page.required("items").valueStream();
  }

  JsonNode call(String method, String route, String body) {
    return json(callAs(env("SLIPWAY_TOKEN"), method, route, body));
  }

  HttpResponse<String> callAs(String token, String method, String route, String body) {
    return send(
        HttpRequest.newBuilder(URI.create(env("SLIPWAY_URL") + route))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .header("Authorization", "Bearer " + token));
  }

  /** Each bootstrap, reboot and wipe that the simulated servers have been through. */
  JsonNode simulatorRecord() throws IOException {
    Properties settings = new Properties();
    settings.load(new StringReader(Files.readString(folder.resolve("settings.properties"))));
    String url = "http://127.0.0.1:" + settings.getProperty("port.simulator") + "/record";
    return json(send(HttpRequest.newBuilder(URI.create(url))));
  }

  KafkaTestClient broker() {
    return new KafkaTestClient(kafka());
  }

  Map<String, Object> kafka() {
    return KafkaUser.SERVICES.clientSettingsIn(folder);
  }

  /** The structured events that are on Slipway's topics now. */
  public List<RecordedEvent> events() {
    Topics topics = Topics.DEFAULT;
    try (KafkaTestClient broker = broker()) {
      return Stream.of(
              topics.spec(),
              topics.childSpec(),
              topics.specReplies(),
              topics.desiredState(),
              topics.status(),
              topics.applyResults(),
              topics.deadLetter(),
              topics.questions(),
              topics.answers())
          .flatMap(topic -> broker.records(topic).stream())
          .filter(record -> record.value() != null && record.value().contains("\"specversion\""))
          .map(
              record ->
                  new RecordedEvent(
                      record.topic(), record.key(), Json.read(record.value(), JsonNode.class)))
          .toList();
    }
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) {
    return HTTP.sendAsync(
            request.timeout(Duration.ofMinutes(2)).build(), HttpResponse.BodyHandlers.ofString())
        .join();
  }

  private static JsonNode json(HttpResponse<String> response) {
    if (response.statusCode() / 100 != 2) {
      throw new IllegalStateException(response.uri() + " answered " + response.body());
    }
    return Json.read(response.body(), JsonNode.class);
  }
}
