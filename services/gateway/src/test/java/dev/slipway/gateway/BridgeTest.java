package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.schema.Crds;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.ConfigProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The real kubectl, against the real API server. */
@QuarkusTest
@QuarkusTestResource(RealServers.class)
class BridgeTest extends GatewayUnderTest {
  private static boolean installed;

  @Inject ManagementCluster management;
  @Inject SpecStore specs;

  @BeforeEach
  void installCrdsAndMakeTheNamespace() {
    if (!installed) {
      installCrds();
      installed = true;
    }
    var unused =
        management
            .client()
            .resource(
                "{\"apiVersion\": \"v1\", \"kind\": \"Namespace\", \"metadata\": {\"name\": \""
                    + namespace
                    + "\"}}")
            .create();
  }

  @Test
  void anAppliedResourceIsStoredAndIsReadyOnlyForTheSpecThatWasReported() {
    String created = kubectl(0, application("shop", "a"), "apply", "-f", "-", "-o", "json");
    assertThat(Json.read(created, JsonNode.class).at("/status/conditions/0/reason").asText())
        .isEqualTo("WaitingForGateway");
    awaitReason("applications/shop", "NotObserved");
    Resource shop = resource("applications/shop");
    assertThat(shop.spec().at("/sync/prune").asBoolean()).isTrue();
    assertThat(shop.metadata().annotations()).isEmpty();

    reportReady(shop, Json.object().put("revision", "9f2c"));
    assertThat(awaitReason("applications/shop", "Ready").path("revision").asText())
        .isEqualTo("9f2c");
    assertThat(kubectl(0, "", "get", "slipway")).containsPattern("shop +Ready +True");

    kubectlApply(application("shop", "b"));
    assertThat(awaitReason("applications/shop", "NotObserved").path("observedGeneration").asInt())
        .isEqualTo(2);
    assertThat(get("audit").json().path("items"))
        .extracting(entry -> entry.path("door").asText())
        .containsExactly("kubernetes", "kubernetes");
  }

  @Test
  void aRefusalIsShownFieldByFieldAndStoresNothing() {
    kubectlApply(
        application("typo", "a").replace("{clusterRef", "{targetNamspace: x, clusterRef"),
        document(
            "Application",
            "secret",
            "{clusterRef: edge, source: {inline: [{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: b}}]}}"));

    JsonNode typo = awaitReason("applications/typo", "Refused");
    assertThat(typo.at("/errors/0/field").asText()).isEqualTo("spec.targetNamspace");
    assertThat(typo.at("/errors/0/message").asText()).contains("targetNamespace");
    assertThat(awaitReason("applications/secret", "Refused").toString())
        .contains("holds secret material");
    assertThat(get("applications").json().path("items")).isEmpty();

    kubectlApply(application("typo", "a"));
    assertThat(awaitReason("applications/typo", "NotObserved").has("errors")).isFalse();
    assertThat(
            kubectl(1, controlPlane("m", "").replace("controlplane", "boss"), "apply", "-f", "-"))
        .contains("spec.role");
  }

  @Test
  void aChangeOverRestIsShownAndNotUndone() {
    kubectlApply(application("shop", "a"));
    awaitReason("applications/shop", "NotObserved");

    apply(application("shop", "b"));
    awaitReason("applications/shop", "ChangedElsewhere");
    assertThat(resource("applications/shop").spec().at("/source/git/path").asText()).isEqualTo("b");

    call("DELETE", "applications/shop?orphan=true", "");
    awaitReason("applications/shop", "DeletedElsewhere");
    assertThat(get("applications/shop").status()).isEqualTo(404);

    annotate("applications/shop", "again", "1");
    awaitReason("applications/shop", "NotObserved");
    assertThat(resource("applications/shop").spec().at("/source/git/path").asText()).isEqualTo("a");
  }

  @Test
  void onlyTheAnnotationDeletesAndOnlyWhatItsCustomResourceApplied() {
    apply(application("strangers", "a"));
    kubectlApply(
        application("shop", "a"),
        application("blog", "a"),
        cluster(false),
        application("strangers", "a")
            .replace("{name:", "{annotations: {slipway.dev/delete: 'true'}, name:"));
    List.of("applications/shop", "applications/blog", "clusters/edge")
        .forEach(path -> awaitReason(path, "NotObserved"));
    assertThat(awaitReason("applications/strangers", "Refused").toString()).contains("left alone");

    annotate("clusters/edge", "slipway.dev/delete", "true");
    assertThat(awaitReason("clusters/edge", "Refused").toString()).contains("needs the role admin");
    annotate("applications/shop", "slipway.dev/delete", "false");
    awaitReason("applications/shop", "Refused");
    assertThat(List.of("applications/strangers", "applications/shop", "clusters/edge"))
        .noneMatch(path -> resource(path).metadata().deleting());

    annotate("applications/shop", "slipway.dev/delete", "true");
    assertThat(awaitReason("applications/shop", "NotObserved").path("phase").asText())
        .isEqualTo("Deleting");
    report(resource("applications/shop"), Status.DELETED);
    awaitReason("applications/shop", "Deleted");
    annotate("applications/blog", "slipway.dev/delete", "orphan");
    awaitReason("applications/blog", "Deleted");
    assertThat(get("applications").json().path("items"))
        .extracting(item -> item.at("/metadata/name").asText())
        .containsExactly("strangers");
  }

  @Test
  void aChangeThatConflictsIsTakenOnceTheConflictHasPassed() {
    apply(application("shop", "a"));
    call("DELETE", "applications/shop", "");
    kubectlApply(application("shop", "b"));
    assertThat(awaitReason("applications/shop", "Refused").toString()).contains("being deleted");

    report(resource("applications/shop"), Status.DELETED);

    awaitReason("applications/shop", "NotObserved");
    assertThat(resource("applications/shop").spec().at("/source/git/path").asText()).isEqualTo("b");
  }

  @Test
  void deletingTheCrdLeavesTheResourceAloneAndTheBridgeReturnsWithIt() {
    String lab =
        document("ExternalCluster", "lab", "{kubeconfigSecretRef: {name: lab, key: value}}");
    kubectlApply(lab);
    awaitReason("externalclusters/lab", "NotObserved");
    Metadata before = resource("externalclusters/lab").metadata();

    kubectl(0, "", "delete", "crd", "externalclusters.slipway.dev");
    installCrds();
    kubectlApply(lab);

    awaitReason("externalclusters/lab", "NotObserved");
    assertThat(resource("externalclusters/lab").metadata()).isEqualTo(before);
  }

  @Test
  void aReceiptGoesWithItsCustomResourceAndTheResourceStays() {
    kubectlApply(application("shop", "a"));
    awaitReason("applications/shop", "NotObserved");
    assertThat(receiptsOf("Application/" + namespace + "/shop")).hasSize(1);

    kubectl(0, "", "delete", "applications/shop");

    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> receiptsOf("Application/" + namespace + "/shop").isEmpty());
    assertThat(resource("applications/shop").metadata().deleting()).isFalse();
  }

  private List<String> receiptsOf(String key) {
    return specs.transact(
        catalog ->
            catalog
                .transaction()
                .sql("select body from bridge_receipt where resource_key = ?1", String.class, key));
  }

  private void installCrds() {
    kubectl(0, YamlWriter.writeAll(Crds.all()), "apply", "--server-side", "-f", "-");
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .ignoreExceptions()
        .until(
            () ->
                management.client().getApiResources(Kind.API_VERSION).getResources().size()
                    == 2 * Crds.all().size());
  }

  private void kubectlApply(String... documents) {
    kubectl(0, String.join("---\n", documents), "apply", "-f", "-");
  }

  private void annotate(String path, String key, String value) {
    kubectl(0, "", "annotate", "--overwrite", path, key + "=" + value);
  }

  private String kubectl(int exitCode, String input, String... arguments) {
    Path kubeconfig =
        ConfigProvider.getConfig().getValue("slipway.management-kubeconfig", Path.class);
    List<String> command =
        new ArrayList<>(
            List.of(Toolchain.standard().find(Tool.KUBECTL).toString(), "-n", namespace));
    command.addAll(List.of(arguments));
    return ExternalProgram.start(
            Map.of(
                "KUBECONFIG",
                kubeconfig.toString(),
                "KUBECACHEDIR",
                kubeconfig.resolveSibling("cache").toString()),
            input,
            command)
        .output(exitCode);
  }

  /**
   * Returns the custom resource's status once it is about its generation, and Ready has this
   * reason.
   */
  private JsonNode awaitReason(String path, String reason) {
    String url = "/apis/" + Kind.API_VERSION + "/namespaces/" + namespace + "/" + path;
    return await()
        .atMost(KafkaTestClient.PATIENCE)
        .pollDelay(Duration.ZERO)
        .until(
            () -> Json.read(management.client().raw(url), JsonNode.class),
            custom ->
                custom.at("/status/conditions/0/reason").asText().equals(reason)
                    && custom
                        .at("/status/observedGeneration")
                        .equals(custom.at("/metadata/generation")))
        .path("status");
  }
}
