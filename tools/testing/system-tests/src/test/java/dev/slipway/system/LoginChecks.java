package dev.slipway.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.model.event.Topics;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.kafka.KafkaUser;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.KafkaTestClient;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/** Who gets into the Kafka and the Prometheus of a running site, and how far. */
final class LoginChecks {
  private static final Topics TOPICS = Topics.DEFAULT;
  private static final String POLICY =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: PromotionPolicy
      metadata: {name: %s, namespace: %s}
      spec:
        steps: [{weight: 50}]
        objectives: [{name: up, query: "min(up)", min: 0, allowBothTracks: true}]
      """;

  private final Site site;
  private final Properties settings = new Properties();

  LoginChecks(Site site) throws IOException {
    this.site = site;
    settings.load(new StringReader(Files.readString(site.folder.resolve("settings.properties"))));
  }

  void kafkaRefusesStrangersOnBothPorts() throws ExecutionException, InterruptedException {
    Map<String, String> addresses =
        Map.of(
            "bootstrap.servers",
            site.env("SLIPWAY_KAFKA"),
            "bootstrap.controllers",
            "127.0.0.1:" + settings.getProperty("port.kafka-controller"));
    for (var address : addresses.entrySet()) {
      assertThat(clusterId(address, KafkaUser.SERVICES.clientSettingsIn(site.folder), 60_000))
          .isNotEmpty();
      assertThatThrownBy(
              () -> clusterId(address, KafkaUser.SERVICES.clientSettings("", "wrong"), 60_000))
          .hasCauseInstanceOf(SaslAuthenticationException.class);
      // Kafka hangs up on a client that does not sign in, which then tries until its time is up.
      assertThatThrownBy(() -> clusterId(address, Map.of(), 2_000))
          .hasCauseInstanceOf(TimeoutException.class);
    }
  }

  void theExamplesPublishWithWhatEnvPrints() throws IOException {
    Map<String, String> environment = new HashMap<>();
    site.slipway("env", "-o", "json")
        .json()
        .forEachEntry((name, value) -> environment.put(name, value.asText()));
    environment.put(
        "PATH",
        Stream.of(Tool.KCAT, Tool.JQ)
            .map(tool -> Toolchain.standard().find(tool).getParent() + File.pathSeparator)
            .collect(joining("", "", System.getenv("PATH"))));
    Path examples = site.examples.resolve("publishing");
    String java = Path.of(System.getProperty("java.home"), "bin/java").toString();

    assertThat(
            Finished.run(List.of(examples + "/kcat.sh", policy("by-kcat", "default")), environment)
                .ok())
        .contains("PromotionPolicy by-kcat created", "PromotionPolicy by-kcat is Ready");
    assertThat(
            Finished.run(
                    List.of(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        examples + "/Publish.java",
                        policy("by-java", "default")),
                    environment)
                .ok())
        .contains("PromotionPolicy by-java created", "PromotionPolicy by-java is Ready");
  }

  void aPublisherAndAReaderForgeNothing() {
    try (KafkaTestClient publisher = site.broker(KafkaUser.PUBLISHER);
        KafkaTestClient reader = site.broker(KafkaUser.READER)) {
      for (String topic :
          List.of(
              TOPICS.status(),
              TOPICS.applyResults(),
              TOPICS.desiredState(),
              TOPICS.childSpec(),
              TOPICS.specReplies(),
              TOPICS.answers())) {
        assertThatThrownBy(() -> publisher.send(topic, "key", "forged"))
            .hasRootCauseInstanceOf(TopicAuthorizationException.class);
      }
      assertThatThrownBy(() -> publisher.records(TOPICS.status()))
          .isInstanceOf(TopicAuthorizationException.class);
      assertThatThrownBy(() -> reader.send(TOPICS.spec(), "key", "forged"))
          .hasRootCauseInstanceOf(AuthorizationException.class);
    }
    try (Admin admin = Admin.create(KafkaUser.PUBLISHER.clientSettingsIn(site.folder))) {
      assertThat(admin.listConsumerGroupOffsets("publisher.shop").all())
          .succeedsWithin(Site.PATIENCE);
      assertThatThrownBy(() -> admin.listConsumerGroupOffsets("slipway.gateway-spec").all().get())
          .hasRootCauseInstanceOf(GroupAuthorizationException.class);
    }
  }

  void prometheusRefusesStrangers() throws IOException, InterruptedException {
    for (String route : List.of("/api/v1/query?query=up", "/api/v1/write", "/federate")) {
      var request =
          HttpRequest.newBuilder(URI.create(site.env("SLIPWAY_PROMETHEUS") + route))
              .POST(HttpRequest.BodyPublishers.noBody());
      assertThat(
              Rest.HTTP.send(request.build(), HttpResponse.BodyHandlers.discarding()).statusCode())
          .isEqualTo(401);
    }
  }

  void prometheusServesOnlyTheListedNamespace() throws IOException {
    site.slipway("validate", "--live", "-f", policy("listed", "default")).ok();

    Finished refused = site.slipway("validate", "--live", "-f", policy("unlisted", "team"));
    assertThat(refused.exitCode()).isEqualTo(1);
    assertThat(refused.out() + refused.err()).contains("does not serve the namespace team");
  }

  void noPasswordIsInALogOrOnACommandLine() {
    List<String> passwords =
        settings.stringPropertyNames().stream()
            .filter(name -> name.matches("(kafka|prometheus).*password"))
            .map(settings::getProperty)
            .toList();
    assertThat(passwords).hasSize(4);
    for (String password : passwords) {
      assertThat(site.processes())
          .noneMatch(process -> process.info().commandLine().orElse("").contains(password));
      assertThat(site.folder.resolve("logs"))
          .isDirectoryNotContaining(log -> PrivateFiles.read(log).orElse("").contains(password));
    }
  }

  private String policy(String name, String namespace) throws IOException {
    return Files.writeString(site.folder.resolve(name + ".yaml"), POLICY.formatted(name, namespace))
        .toString();
  }

  private static String clusterId(
      Map.Entry<String, String> address, Map<String, ?> login, int timeoutMillis)
      throws ExecutionException, InterruptedException {
    Map<String, Object> client = new HashMap<>(login);
    client.remove("bootstrap.servers");
    client.put(address.getKey(), address.getValue());
    try (Admin admin = Admin.create(client)) {
      return admin
          .describeCluster(new DescribeClusterOptions().timeoutMs(timeoutMillis))
          .clusterId()
          .get();
    }
  }
}
