package dev.slipway.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.model.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A day with one Application, through the CLI. The management cluster doubles as its
 * ExternalCluster.
 */
final class ApplicationDay {
  private static final String SPECS =
      """
      apiVersion: v1
      kind: Secret
      metadata: {name: staging}
      data: {value: %s}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: ExternalCluster
      metadata: {name: staging}
      spec: {kubeconfigSecretRef: {name: staging, key: value}}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Application
      metadata: {name: stall, labels: {team: stall}}
      spec:
        clusterRef: staging
        targetNamespace: shop
        source: {git: {url: "%s", path: deploy}}
        sync: {interval: 1h, pruneLimit: {percent: 10, above: 0}}
      """;

  private static final String NOTIFIER =
      """
      apiVersion: v1
      kind: Secret
      metadata: {name: chat}
      stringData: {url: "http://127.0.0.1:%d/chat"}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Notifier
      metadata: {name: chat}
      spec:
        selector: {matchLabels: {team: stall}}
        webhook: {secretRef: {name: chat}, format: slack}
      """;

  private final Site site;

  ApplicationDay(Site site) {
    this.site = site;
  }

  void diffSyncOnlyApproveHistoryAndRollback() throws IOException {
    String first = commit("blue", "hunter2", "banner", "menu", "old");
    String specs = writeSpecs();
    assertThat(differences("-f", specs))
        .contains("create ConfigMap shop/banner")
        .doesNotContain("hunter2");
    site.slipway("apply", "-f", specs, "--wait").ok();
    site.slipway("diff", "application", "stall").ok();

    Files.delete(site.repo.resolve("deploy/old.yaml"));
    String second = commit("red", "swordfish", "banner", "menu");
    assertThat(differences("application", "stall"))
        .contains("-  colour: blue", "+  colour: red", "*** (after)", "held ConfigMap shop/old")
        .doesNotContain("hunter2", "swordfish", encoded("hunter2"), encoded("swordfish"));

    site.slipway("sync", "application", "stall", "--only", "ConfigMap/shop/banner").ok();
    awaitStatus("PartlySynced");
    JsonNode result = site.slipway("results", "application", "stall", "-o", "json").json();
    assertThat(result.path("applied").findValuesAsText("name")).containsExactly("shop/banner");
    assertThat(result.path("notAttempted").findValuesAsText("reason"))
        .containsExactly("filtered", "filtered", "filtered");
    assertThat(colours()).isEqualTo("banner=red menu=blue old=blue");

    site.slipway("sync", "application", "stall").ok();
    awaitStatus("PruneHeld");
    site.slipway("approve", "application", "stall").ok();
    site.slipway("wait", "application", "stall").ok();
    assertThat(colours()).isEqualTo("banner=red menu=red");
    assertThat(site.slipway("history", "application", "stall").ok())
        .containsSubsequence(second, "sync", first);

    Finished refused = site.slipway("rollback", "application", "stall", "--to", "nonsense");
    assertThat(refused.exitCode()).isOne();
    assertThat(refused.err()).contains("nonsense");
    site.slipway("rollback", "application", "stall").ok();
    awaitColours("banner=blue menu=blue old=blue");
    site.managementKubectl(
            "-n", "shop", "patch", "configmap", "menu", "-p", "{\"data\":{\"colour\":\"black\"}}")
        .ok();
    awaitColours("banner=blue menu=blue old=blue");
    awaitStatus("RolledBack");

    commit("green", "swordfish", "banner", "menu", "old");
    site.slipway("sync", "application", "stall").ok();
    awaitColours("banner=green menu=green old=green");
  }

  /** Goes on from the day's last commit. */
  void aBrokenCommitAndItsFixAreOneMessageEach() throws IOException {
    List<String> chat = new CopyOnWriteArrayList<>();
    HttpServer receiver =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] body = exchange.getRequestBody().readAllBytes();
            chat.add(Json.read(body, JsonNode.class).path("text").asText());
            exchange.sendResponseHeaders(200, -1);
          }
        });
    receiver.start();
    try {
      Path specs = site.folder.resolve("notifier.yaml");
      Files.writeString(specs, NOTIFIER.formatted(receiver.getAddress().getPort()));
      site.slipway("apply", "-f", specs.toString(), "--wait").ok();

      Path typo = Files.writeString(site.repo.resolve("deploy/typo.yaml"), "kind: [");
      String broken = site.commit("Make a typo");
      site.slipway("sync", "application", "stall").ok();
      await().atMost(Site.PATIENCE).until(() -> !chat.isEmpty());
      Files.delete(typo);
      site.commit("Mend the typo");
      site.slipway("sync", "application", "stall").ok();
      await().atMost(Site.PATIENCE).until(() -> chat.size() > 1);

      assertThat(chat).hasSize(2);
      assertThat(chat.get(0))
          .startsWith("*Failed*")
          .contains("/console/namespaces/default/applications/stall", "typo.yaml")
          .contains(broken.substring(0, 12));
      assertThat(chat.get(1)).startsWith("*Recovered*");
      site.slipway("delete", "notifier", "chat").ok();
    } finally {
      receiver.stop(0);
    }
  }

  private String commit(String colour, String password, String... configMaps) throws IOException {
    Path deploy = Files.createDirectories(site.repo.resolve("deploy"));
    for (String name : configMaps) {
      Files.writeString(
          deploy.resolve(name + ".yaml"),
          "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {colour: %s}\n"
              .formatted(name, colour));
    }
    Files.writeString(
        deploy.resolve("login.yaml"),
        "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: %s}\n"
            .formatted(password));
    return site.commit("Go " + colour);
  }

  private String writeSpecs() throws IOException {
    String kubeconfig = Files.readString(Path.of(site.env("SLIPWAY_MANAGEMENT_KUBECONFIG")));
    return Files.writeString(
            site.folder.resolve("specs.yaml"),
            SPECS.formatted(encoded(kubeconfig), site.repo.toUri()))
        .toString();
  }

  private String differences(String kindOrFlag, String name) {
    Finished diff = site.slipway("diff", kindOrFlag, name);
    assertThat(diff.exitCode()).as(diff.err()).isOne();
    return diff.out() + diff.err();
  }

  private String colours() {
    return site.managementKubectl(
            "-n",
            "shop",
            "get",
            "configmaps",
            "-l",
            "slipway.dev/application-uid",
            "-o",
            "jsonpath={range .items[*]}{.metadata.name}={.data.colour} {end}")
        .ok()
        .strip();
  }

  private void awaitColours(String expected) {
    await().atMost(Site.PATIENCE).untilAsserted(() -> assertThat(colours()).isEqualTo(expected));
  }

  private void awaitStatus(String reason) {
    await()
        .atMost(Site.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(
                        site.get("application", "stall")
                            .at("/status/conditions")
                            .findValuesAsText("reason"))
                    .contains(reason));
  }

  private static String encoded(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
