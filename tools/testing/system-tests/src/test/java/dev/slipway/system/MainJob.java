package dev.slipway.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Topics;
import dev.slipway.model.schema.AsyncApi;
import dev.slipway.model.yaml.Documents;
import dev.slipway.servers.kafka.KafkaUser;
import dev.slipway.testkit.ApiDocument;
import dev.slipway.testkit.KafkaTestClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * The demo, and a day in the life of what it leaves running. Each step builds on the one before.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class MainJob {
  private static final List<String> SHOP =
      List.of(
          "ConfigMap/shop/settings",
          "ConfigMap/shop/banner",
          "Service/shop/web",
          "Deployment.apps/shop/web");
  private static final Topics TOPICS = Topics.DEFAULT;

  Site site;
  String demoOutput;

  /** Runs {@code slipway up} with five simulated servers. */
  abstract void up(Site site) throws Exception;

  abstract List<String> serviceProcesses();

  abstract Finished demo() throws IOException;

  @BeforeAll
  void runTheDemo() throws Exception {
    site = new Site();
    up(site);
    demoOutput = demo().ok();
  }

  @AfterAll
  void stop() {
    site.close();
  }

  @Test
  @Order(1)
  void bareServersBecomeAClusterThatRunsTheApplication() throws Exception {
    assertThat(demoOutput).doesNotContain("\u001b");
    assertThat(site.readyNodes())
        .containsExactly("edge-cp-1", "edge-cp-2", "edge-cp-3", "edge-worker-1", "edge-worker-2");
    assertThat(
            site.kubectl("-n", "shop", "get", "deployment", "web", "-o", "json")
                .json()
                .at("/status/readyReplicas")
                .asInt())
        .isEqualTo(2);
    assertThat(site.talosctl("version").ok()).containsPattern("(?s)Server:.*Tag:\\s+v1\\.12\\.6");
    assertThat(site.recorded("bootstrap")).containsExactly("host-1");
    for (String name : serviceProcesses()) {
      assertThat(site.process(name).isAlive()).isTrue();
    }
  }

  @Test
  @Order(2)
  void everyApplierHasAccountedForItsWork() {
    for (String subject :
        List.of(
            "hostclaim edge-cp-1",
            "machine edge-cp-1",
            "machinepool edge-worker",
            "cluster edge",
            "addonset edge-base",
            "application shop")) {
      String[] words = subject.split(" ", -1);
      JsonNode results = site.slipway("results", words[0], words[1], "--all", "-o", "json").json();
      assertThat(results.findValuesAsText("action"))
          .as(subject)
          .containsAnyOf("created", "updated");
    }
  }

  @Test
  @Order(2)
  void theDoctorFindsNoFault() {
    assertThat(site.slipway("doctor").ok())
        .contains(serviceProcesses())
        .containsPattern("OK +management cluster");
  }

  @Test
  @Order(3)
  void anEditedObjectIsHealed() {
    site.kubectl(
            "-n",
            "shop",
            "patch",
            "configmap",
            "settings",
            "-p",
            "{\"data\": {\"GREETING\": \"Go away\"}}")
        .ok();

    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(changesOfNewestResult())
                    .containsExactly("updated ConfigMap/shop/settings"));
    assertThat(
            site.kubectl(
                    "-n", "shop", "get", "configmap", "settings", "-o", "jsonpath={.data.GREETING}")
                .ok())
        .isEqualTo("Welcome aboard");
    assertThat(newestResult().outcomes().all())
        .extracting(outcome -> outcome.ref().key())
        .containsExactlyInAnyOrderElementsOf(SHOP);
  }

  @Test
  @Order(4)
  void aDeletedObjectIsHealed() {
    site.kubectl("-n", "shop", "delete", "deployment", "web", "--wait=false").ok();

    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(changesOfNewestResult())
                    .containsExactly("created Deployment.apps/shop/web"));
    site.kubectl("-n", "shop", "rollout", "status", "deployment/web", "--timeout=3m").ok();
    assertThat(site.slipway("results", "application", "shop").ok())
        .containsPattern("created.*Deployment|Deployment.*created");
  }

  @Test
  @Order(5)
  void anObjectRemovedFromGitIsPrunedAndAStrangersIsNot() throws IOException {
    site.kubectl("-n", "shop", "create", "configmap", "stranger").ok();
    Files.delete(site.examples.resolve("shop/banner.yaml"));
    String commit = site.commit("Remove the banner");

    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(changesOfNewestResult())
                    .containsExactly("pruned ConfigMap/shop/banner"));
    assertThat(newestResult().revision()).isEqualTo(commit);
    assertThat(newestResult().outcomes().all())
        .extracting(outcome -> outcome.ref().key())
        .containsExactlyInAnyOrderElementsOf(SHOP);
    assertThat(site.kubectl("-n", "shop", "get", "configmaps", "-o", "name").ok())
        .contains("stranger", "settings")
        .doesNotContain("banner");
  }

  @Test
  @Order(6)
  void aSpecFromAPlainProducerIsAppliedPastGarbage() {
    try (KafkaTestClient broker = site.broker(KafkaUser.SERVICES)) {
      var garbage = broker.send(TOPICS.spec(), "one-partition", "%%% not a spec");
      var spec =
          broker.send(
              TOPICS.spec(),
              "one-partition",
              inlineApplication(
                  "notes",
                  "{apiVersion: v1, kind: ConfigMap, metadata: {name: note}, data: {from: kafka}}"));

      String id = spec.topic() + "/" + spec.partition() + "/" + spec.offset();
      assertThat(
              broker
                  .awaitEvent(
                      TOPICS.specReplies(),
                      reply -> reply.path("correlationid").asText().equals(id))
                  .path("type")
                  .asText())
          .isEqualTo(EventTypes.SPEC_ACCEPTED);
      assertThat(broker.events(TOPICS.deadLetter(), letter -> true))
          .extracting(letter -> letter.at("/data/offset").asLong())
          .containsExactly(garbage.offset());
    }
    site.slipway("wait", "application", "notes", "--timeout", "3m").ok();
    assertThat(
            site.kubectl("-n", "notes", "get", "configmap", "note", "-o", "jsonpath={.data.from}")
                .ok())
        .isEqualTo("kafka");
  }

  @Test
  @Order(7)
  void aBadResourceIsRefusedWithFileLineAndFieldAndNothingIsStored() throws IOException {
    String good =
        inlineApplication("good", "{apiVersion: v1, kind: ConfigMap, metadata: {name: good}}");
    String worker =
        "apiVersion: slipway.dev/v1alpha1\nkind: Machine\nmetadata: {name: %s}\nspec:\n  clusterRef: edge\n  role: %s\n  bareMetalHostRef: {name: %s, namespace: default}\n  %s\n";
    Map<String, String> refusals =
        Map.of(
            worker.formatted("new", "worker", "host-9", "bootstrp: true"),
                ":14: Machine new: spec.bootstrp: unknown field; did you mean \"bootstrap\"?",
            worker.formatted("new", "worker", "host-9", "bootstrap: 3"),
                ":14: Machine new: spec.bootstrap: must be true or false",
            worker.formatted("new", "worker", "host-9", "bootstrap: true"),
                ":14: Machine new: spec.bootstrap: must not be set on a worker",
            worker.formatted("edge-cp-3", "worker", "host-3", ""),
                ":12: Machine edge-cp-3: spec.role: is immutable");
    Path file = site.folder.resolve("bad.yaml");
    for (Map.Entry<String, String> refusal : refusals.entrySet()) {
      Files.writeString(file, good + "---\n" + refusal.getKey());

      Finished applied = site.slipway("apply", "-f", file.toString());

      assertThat(applied.exitCode()).isEqualTo(1);
      assertThat(applied.err()).contains(file + refusal.getValue());
    }
    assertThat(site.slipway("get", "application", "good").exitCode()).isEqualTo(1);
  }

  @Test
  @Order(8)
  void aSuspendedApplicationIsLeftAloneUntilItIsResumed() {
    site.slipway("suspend", "application", "notes").ok();
    site.kubectl("-n", "notes", "delete", "configmap", "note").ok();
    assertThat(site.slipway("sync", "application", "notes").exitCode()).isEqualTo(1);
    assertThat(site.slipway("get", "application", "notes").ok())
        .contains("Suspended", "Unknown")
        .doesNotContain("Synced", "Healthy");
    assertThat(site.kubectl("-n", "notes", "get", "configmap", "note").err()).contains("NotFound");

    site.slipway("resume", "application", "notes").ok();

    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(() -> site.kubectl("-n", "notes", "get", "configmap", "note").ok());
  }

  @Test
  @Order(9)
  void noSecretIsInATopicADatabaseALogOrACommandLine() throws IOException {
    Path file = site.folder.resolve("vault.yaml");
    Files.writeString(
        file,
        inlineApplication(
            "vault",
            "{apiVersion: v1, kind: Secret, metadata: {name: vault}, stringData: {key: marked-secret-value}}"));
    site.slipway("apply", "-f", file.toString(), "--wait", "--timeout", "3m").ok();
    String encoded =
        site.kubectl("-n", "vault", "get", "secret", "vault", "-o", "jsonpath={.data.key}").ok();
    assertThat(Base64.getDecoder().decode(encoded))
        .asString(UTF_8)
        .isEqualTo("marked-secret-value");

    JsonNode bundle = Documents.read(site.secretsBundle()).get(0).content();
    List<String> secrets =
        List.of(
            "marked-secret-value",
            encoded,
            site.env("SLIPWAY_TOKEN"),
            bundle.at("/secrets/bootstraptoken").asText(),
            bundle.at("/certs/os/key").asText());
    for (String secret : secrets) {
      List<String> grep = new ArrayList<>(List.of("grep", "-rlF", "-e", secret));
      Stream.of("kafka", "postgres", "logs", "prometheus")
          .forEach(part -> grep.add(site.folder.resolve(part).toString()));
      assertThat(Finished.run(grep, Map.of()).out()).isEmpty();
      assertThat(site.processes())
          .noneMatch(process -> process.info().commandLine().orElse("").contains(secret));
    }
  }

  @Test
  @Order(10)
  void deletingTakesWhatWasMadeAndOrphaningLeavesIt() {
    site.slipway("delete", "application", "notes", "--wait").ok();
    site.slipway("delete", "application", "vault", "--orphan", "--wait").ok();

    assertThat(site.kubectl("-n", "notes", "get", "configmap", "note").err()).contains("NotFound");
    site.kubectl("-n", "vault", "get", "secret", "vault").ok();
    assertThat(site.slipway("get", "applications", "-o", "json").json().path("items"))
        .extracting(item -> item.at("/metadata/name").asText())
        .containsExactly("shop");
  }

  @Test
  @Order(11)
  void aDeletedMachineWipesItsOwnHostAndNoOther() throws Exception {
    site.slipway("scale", "machinepool", "edge-worker", "1", "--wait").ok();
    site.slipway("delete", "machine", "edge-cp-3", "--wait").ok();

    JsonNode members = site.get("machinepool", "edge-worker").at("/status/members");
    assertThat(members.findValuesAsText("host")).containsExactly("host-4");
    assertThat(site.readyNodes())
        .containsExactly("edge-cp-1", "edge-cp-2", members.at("/0/name").asText());
    assertThat(site.recorded("wipe")).containsOnly("host-5", "host-3");
    assertThat(site.recorded("quorum-lost")).isEmpty();
  }

  @Test
  @Order(12)
  void aClusterIsDeletedOnlyOnceItsProtectionIsOffAndThenFreesEveryHost() throws Exception {
    assertThat(site.slipway("delete", "cluster", "edge").err()).contains("deletionProtection");
    site.edit(
        "cluster.yaml",
        text -> text.substring(0, text.indexOf("---")) + "  deletionProtection: false\n");
    site.slipway("apply", "-f", site.examples.resolve("cluster.yaml").toString()).ok();

    site.slipway("delete", "cluster", "edge", "--wait").ok();

    JsonNode hosts =
        site.managementKubectl("get", "baremetalhosts", "-o", "json").json().path("items");
    assertThat(hosts)
        .hasSize(5)
        .allSatisfy(
            host ->
                assertThat(host.at("/status/provisioning/state").asText()).isEqualTo("available"));
    assertThat(hosts.findValues("consumerRef")).isEmpty();
    assertThat(site.slipway("get", "hostclaims", "-o", "json").json().path("items")).isEmpty();
  }

  @Test
  @Order(99)
  void allThatWasPublishedIsAsTheAsyncApiDocumentSays() {
    try (KafkaTestClient broker = site.broker(KafkaUser.SERVICES)) {
      assertThat(
              new ApiDocument(AsyncApi.of(TOPICS))
                  .faultsOnTopics(
                      broker,
                      TOPICS.specReplies(),
                      TOPICS.desiredState(),
                      TOPICS.status(),
                      TOPICS.applyResults(),
                      TOPICS.deadLetter()))
          .isEmpty();
    }
  }

  private ApplyResult newestResult() {
    return Json.read(
        new Rest(site).get("applications/shop/results?limit=1").at("/items/0"), ApplyResult.class);
  }

  private List<String> changesOfNewestResult() {
    ApplyResult result = newestResult();
    return Stream.concat(
            result.applied().stream()
                .filter(item -> item.action() != Outcome.Change.UNCHANGED)
                .map(item -> item.action().wireName() + " " + item.ref().key()),
            result.pruned().stream().map(item -> "pruned " + item.ref().key()))
        .toList();
  }

  private static String inlineApplication(String name, String object) {
    return """
        apiVersion: slipway.dev/v1alpha1
        kind: Application
        metadata: {name: %s}
        spec: {clusterRef: edge, targetNamespace: %s, source: {inline: [
          %s]}}
        """
        .formatted(name, name, object);
  }
}
