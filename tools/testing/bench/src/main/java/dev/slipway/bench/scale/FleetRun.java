package dev.slipway.bench.scale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.harness.GitFolder;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.bench.light.LightCluster;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Documents;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * One Fleet of light ExternalClusters in three stages, each with ten charts from one repository.
 */
final class FleetRun {
  static final int APPLICATIONS = 10;

  /** Each stage has values of its own. */
  static final int STAGES = 3;

  private static final ResourceKey FLEET = Kinds.FLEET.key("default", "stores");
  private static final String TEMPLATE =
      """
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: {{ .Release.Name }}}
      data: {commit: "%d", ring: {{ .Values.ring }}, size: "{{ .Values.size }}"}
      """;
  private static final String KUBECONFIG =
      """
      current-context: light
      contexts: [{name: light, context: {cluster: light, user: light}}]
      clusters: [{name: light, cluster: {server: "https://%s:%d", certificate-authority-data: %s}}]
      users: [{name: light, user: {client-certificate-data: %s, client-key-data: %s}}]
      """;

  private final ScaleDriver driver;
  private final GitFolder repository;
  private final String url;
  private final Map<String, AtomicInteger> writes = new ConcurrentHashMap<>();
  private int commits;
  private int size = 1;

  FleetRun(ScaleDriver driver, GitFolder repository, String url) {
    this.driver = driver;
    this.repository = repository;
    this.url = url;
    driver.onWrite(
        object ->
            Stream.of("commit", "size")
                .forEach(
                    field ->
                        counter(field, object.path("data").path(field).asInt()).incrementAndGet()));
  }

  void create() throws IOException, InterruptedException {
    Duration day = Duration.ofDays(1);
    var authority =
        CertificateAuthority.create(Subject.of("light"), KeyType.P256, day, Clock.systemUTC());
    Credential user =
        authority.issue(
            CertificateRequest.client(Subject.of("admin"), KeyType.P256, day), Clock.systemUTC());
    List<Integer> clusters = Tasks.numbers(0, driver.size.clusters());
    Tasks.inParallel(
        clusters,
        number -> {
          LightCluster cluster = driver.site.cluster(number);
          cluster.serve(authority);
          driver.storeSecret(
              "c" + number,
              "value",
              KUBECONFIG.formatted(
                  cluster.address(),
                  LightCluster.PORT,
                  encoded(authority.certificatePem()),
                  encoded(user.certificatePem()),
                  encoded(user.keyPem())));
        });
    driver.awaitReady(
        clusters.stream().map(number -> applyCluster(number, Json.object())).toList());
    commit();
    driver.publisher.apply(FLEET, fleet());
    awaitCommit();
  }

  /** Until every cluster has the commit, and the Fleet is Ready. */
  void release() throws IOException, InterruptedException {
    commit();
    driver.services.slipway("sync", "fleet", FLEET.name());
    awaitCommit();
  }

  /** The same for a new value of one cluster in the last stage. */
  void changeOneCluster() {
    applyCluster(driver.size.clusters() - 1, Json.object().put("size", ++size));
    await(counter("size", size), APPLICATIONS);
  }

  private void commit() throws IOException, InterruptedException {
    commits++;
    for (int application = 0; application < APPLICATIONS; application++) {
      Path templates =
          Files.createDirectories(repository.path().resolve("a" + application + "/templates"));
      Files.writeString(
          templates.resolveSibling("Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}");
      Files.writeString(templates.resolve("settings.yaml"), TEMPLATE.formatted(commits));
    }
    repository.commitAll();
  }

  private void awaitCommit() {
    await(counter("commit", commits), APPLICATIONS * driver.size.clusters());
  }

  private void await(AtomicInteger written, int wanted) {
    driver.await(
        () ->
            written.get() >= wanted && driver.publisher.ready(new SpecPublisher.Version(FLEET, 1)),
        () -> written + " of " + wanted + " writes. " + driver.publisher.describe(FLEET));
  }

  private AtomicInteger counter(String field, int value) {
    return writes.computeIfAbsent(field + value, unused -> new AtomicInteger());
  }

  /** One cluster is in the first stage, and a tenth of them in the second. */
  private SpecPublisher.Version applyCluster(int number, ObjectNode values) {
    ObjectNode spec = Json.object().set("values", values);
    spec.putObject("kubeconfigSecretRef").put("name", "c" + number).put("key", "value");
    return driver.publisher.apply(
        Kinds.EXTERNAL_CLUSTER.key("default", "c" + number),
        Map.of(
            "ring", number == 0 ? "lab" : number <= driver.size.clusters() / 10 ? "early" : "rest"),
        spec);
  }

  private JsonNode fleet() {
    String applications =
        Tasks.numbers(0, APPLICATIONS).stream()
            .map(
                number ->
                    """
              - name: a%1$d
                targetNamespace: shop
                source:
                  git: {url: "%2$s", path: a%1$d, chart: {values: {ring: "${cluster.labels.ring}", size: "${values.size}"}}}
            """
                        .formatted(number, url))
            .collect(joining());
    return Documents.read(
            """
        clusterSelector: {}
        values: {size: 1}
        promotion:
          stages: [{name: lab, matchLabels: {ring: lab}}, {name: early, matchLabels: {ring: early}}, {name: rest}]
        applications:
        """
                + applications)
        .get(0)
        .content();
  }

  private static String encoded(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
