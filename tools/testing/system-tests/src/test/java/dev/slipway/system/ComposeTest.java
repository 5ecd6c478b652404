package dev.slipway.system;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.event.Topics;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Probes;
import dev.slipway.servers.ServerIdentity;
import dev.slipway.servers.process.Jvm;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.throwaway.ThrowawayKafka;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import dev.slipway.testkit.throwaway.ThrowawayPostgres;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each service as a process with the environment that docker-compose.yml gives it. The settings of
 * the chart go on top, and lead to a Kafka with TLS and SASL and a PostgreSQL with TLS.
 */
class ComposeTest {
  private static final String TOKEN = "a-token-from-the-env-file";
  private static final String KAFKA_PASSWORD = "the-kafka-password";
  private static final String STRANGER = "stranger";
  private static final Map<String, Integer> PORTS = new HashMap<>();

  /** Stands for the root of the containers' files. */
  @TempDir static Path root;

  private static ThrowawayKafka kafka;
  private static ThrowawayPostgres postgres;
  private static ThrowawayKubernetes kubernetes;
  private static ProcessFolder processes;
  private static JsonNode compose;
  private static List<JsonNode> chart;

  @BeforeAll
  static void start() throws Exception {
    processes = new ProcessFolder(root);
    startServers();
    compose =
        Compose.services(
            Map.of(
                "SLIPWAY_TOKEN",
                TOKEN,
                "SLIPWAY_DATABASE_PASSWORD",
                postgres.password(),
                "SLIPWAY_KAFKA_PASSWORD",
                KAFKA_PASSWORD));
    chart =
        new Chart(kubernetes)
            .render(
                "--set=kafka.bootstrapServers=" + kafka.securedBootstrapServers(),
                "--set=database.port=" + URI.create(postgres.url()).getPort(),
                "--set=kafka.tls.caSecret=ca,database.caSecret=ca");
    Site.services().forEach(service -> launch(service, service, KAFKA_PASSWORD));
    launch(STRANGER, "inventory", "a-wrong-password");
    Site.services().forEach(service -> awaitProbe(service, service, "readinessProbe"));
  }

  @AfterAll
  static void stop() {
    processes.stopAll();
    kafka.close();
    postgres.close();
    kubernetes.close();
  }

  @Test
  void everyServicePassesItsHealthCheck() {
    for (String service : Site.services()) {
      assertThat(healthCheck(service, service).exitCode()).as(service).isZero();
      awaitProbe(service, service, "livenessProbe");
    }
  }

  @Test
  void aSpecTravelsFromKafkaThroughTheServicesToTheApi() {
    try (KafkaTestClient broker = new KafkaTestClient(kafka.bootstrapServers())) {
      broker.send(
          Topics.DEFAULT.spec(),
          null,
          """
          apiVersion: slipway.dev/v1alpha1
          kind: ExternalCluster
          metadata: {name: far}
          spec: {kubeconfigSecretRef: {name: not-there, key: value}}
          """);
    }
    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(get("gateway", "/api/v1/namespaces/default/externalclusters/far"))
                    .containsPattern("\"message\":\"[^}]*not-there"));
  }

  @Test
  void aServiceWithTheWrongKafkaPasswordSaysSoAndNeverShowsIt() {
    awaitProbe(STRANGER, "inventory", "livenessProbe");
    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(get(STRANGER, "/q/health/ready"))
                    .contains("waiting for Kafka", "Authentication failed"));
    assertThat(healthCheck(STRANGER, "inventory").exitCode()).isEqualTo(1);
    for (String name : PORTS.keySet()) {
      assertThat(processes.log(name).path())
          .content()
          .doesNotContain("a-wrong-password", KAFKA_PASSWORD, postgres.password(), TOKEN);
    }
  }

  @Test
  void theAddressesThatTheTestReplacesLeadToTheFilesOwnServers() {
    JsonNode settings = compose.at("/gateway/environment");
    assertThat(compose.at("/kafka/environment/KAFKA_ADVERTISED_LISTENERS").asText())
        .contains("://" + settings.path("KAFKA_BOOTSTRAP_SERVERS").asText());
    assertThat(compose.at("/kafka/environment/KAFKA_LISTENER_SECURITY_PROTOCOL_MAP").asText())
        .doesNotContain(":PLAINTEXT");
    assertThat(settings.path("KAFKA_SASL_JAAS_CONFIG").asText())
        .contains("username=\"slipway\" password=\"" + KAFKA_PASSWORD + "\"");
    assertThat(
            compose
                .at("/kafka/environment/KAFKA_LISTENER_NAME_SERVICES_PLAIN_SASL_JAAS_CONFIG")
                .asText())
        .contains("user_slipway=\"" + KAFKA_PASSWORD + "\"");
    JsonNode database = compose.at("/postgres/environment");
    assertThat(settings.path("SLIPWAY_DATABASE_URL").asText())
        .isEqualTo("postgresql://postgres:5432/" + database.path("POSTGRES_DB").asText());
    assertThat(settings.get("SLIPWAY_DATABASE_USER")).isEqualTo(database.get("POSTGRES_USER"));
    assertThat(settings.get("SLIPWAY_DATABASE_PASSWORD"))
        .isEqualTo(database.get("POSTGRES_PASSWORD"));
  }

  @Test
  void theChartAndTheComposeFileNameTheImagesOfThisVersion() {
    for (String service : Site.services()) {
      assertThat(List.of(compose.path(service), container(service)))
          .extracting(container -> container.path("image").asText())
          .containsOnly("slipway/" + service + ":" + System.getProperty("slipway.version"));
    }
  }

  private static void startServers() throws Exception {
    ServerIdentity identity = ServerIdentity.generate();
    Executor ownThread = work -> new Thread(work).start();
    var startingKafka =
        CompletableFuture.supplyAsync(() -> ThrowawayKafka.startSecured(identity), ownThread);
    var startingPostgres =
        CompletableFuture.supplyAsync(() -> ThrowawayPostgres.startWithTls(identity), ownThread);
    kubernetes = ThrowawayKubernetes.start();
    kafka = startingKafka.join();
    postgres = startingPostgres.join();
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.bootstrapServers()))) {
      var hashing = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
      var user = new UserScramCredentialUpsertion("slipway", hashing, KAFKA_PASSWORD);
      admin.alterUserScramCredentials(List.of(user)).all().get();
      admin
          .createAcls(
              List.of(
                  allow(TOPIC, READ),
                  allow(TOPIC, WRITE),
                  allow(TOPIC, CREATE),
                  allow(GROUP, READ)))
          .all()
          .get();
    }
    PrivateFiles.write(root.resolve("etc/slipway/kafka/ca.crt"), identity.authorityPem());
    PrivateFiles.write(root.resolve("etc/slipway/database/ca.crt"), identity.authorityPem());
    PrivateFiles.write(root.resolve("etc/slipway/management/kubeconfig"), kubernetes.kubeconfig());
  }

  /** The services get the ACLs of docs/reference/publishing.md, and no more. */
  private static AclBinding allow(ResourceType type, AclOperation operation) {
    return new AclBinding(
        new ResourcePattern(type, "slipway.", PatternType.PREFIXED),
        new AccessControlEntry("User:slipway", "*", operation, AclPermissionType.ALLOW));
  }

  private static void launch(String name, String service, String kafkaPassword) {
    Map<String, String> secrets =
        Map.of(
            "slipway-kafka/sasl.jaas.config",
            "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"slipway\" password=\"%s\";"
                .formatted(kafkaPassword),
            "slipway-database/username",
            postgres.user(),
            "slipway-database/password",
            postgres.password(),
            "slipway-token/token",
            TOKEN);
    Map<String, String> environment = new HashMap<>();
    List<String> volumes = compose.path(service).path("volumes").findValuesAsText("target");
    compose
        .path(service)
        .path("environment")
        .forEachEntry((key, value) -> environment.put(key, belowRoot(value.asText(), volumes)));
    List<String> mounts = container(service).findValuesAsText("mountPath");
    for (JsonNode variable : container(service).path("env")) {
      JsonNode ref = variable.at("/valueFrom/secretKeyRef");
      environment.put(
          variable.path("name").asText(),
          ref.isMissingNode()
              ? belowRoot(variable.path("value").asText(), mounts)
              : secrets.get(ref.path("name").asText() + "/" + ref.path("key").asText()));
    }
    PORTS.put(name, FreePorts.next());
    environment.put("QUARKUS_HTTP_PORT", PORTS.get(name).toString());
    environment.put("SLIPWAY_WORK_DIR", root.resolve(name).toString());
    environment.replace("SLIPWAY_PROMETHEUS_URL", "http://127.0.0.1:" + FreePorts.next());
    Path jar = Site.SERVICES.resolve(service).resolve("quarkus-run.jar");
    processes.start(
        name,
        Launch.of(Jvm.command(512, List.of("-jar", jar.toString())), root).inheriting(environment));
  }

  /** A path that is on none of the container's volumes stays as it is, and so leads nowhere. */
  private static String belowRoot(String value, List<String> mounts) {
    return mounts.stream()
        .filter(mount -> !mount.equals("/tmp") && value.contains(mount))
        .findFirst()
        .map(mount -> value.replace(mount, root + mount))
        .orElse(value);
  }

  private static JsonNode container(String service) {
    return Chart.named(chart, "Deployment", "slipway-" + service)
        .at("/spec/template/spec/containers/0");
  }

  private static void awaitProbe(String name, String service, String probe) {
    URI url = url(name, container(service).path(probe).at("/httpGet/path").asText());
    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () -> assertThat(Probes.http(url)).as(() -> processes.log(name).excerpt()).isTrue());
  }

  private static Finished healthCheck(String name, String service) {
    return Finished.run(
        Compose.healthCheck(compose.path(service)),
        Map.of("QUARKUS_HTTP_PORT", PORTS.get(name).toString()));
  }

  private static String get(String name, String path) throws Exception {
    var request =
        HttpRequest.newBuilder(url(name, path)).header("Authorization", "Bearer " + TOKEN);
    return HttpClient.newHttpClient()
        .send(request.build(), HttpResponse.BodyHandlers.ofString())
        .body();
  }

  private static URI url(String name, String path) {
    return URI.create("http://127.0.0.1:" + PORTS.get(name) + path);
  }
}
