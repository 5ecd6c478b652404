package dev.slipway.bench.reconciler;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.GitFolder;
import dev.slipway.model.Json;
import dev.slipway.pki.Tls;
import dev.slipway.servers.ServerIdentity;
import dev.slipway.testkit.MisbehavingServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A namespace whose git, chart and API servers hang, send very slowly or never stop sending. */
final class BrokenServers implements AutoCloseable {
  private static final String NAMESPACE = "trouble";
  private static final int CHARTS_IN_GIT = 4;

  private final ServerIdentity identity = ServerIdentity.generate();
  private final MisbehavingServer plain;
  private final MisbehavingServer secured;
  private final List<String> documents = new ArrayList<>();

  BrokenServers() throws IOException {
    plain = new MisbehavingServer();
    secured =
        new MisbehavingServer(
            Tls.context(identity.authorityPem(), identity.credential()).getServerSocketFactory());
  }

  /**
   * Applies its resources. Those with a broken source use the working cluster of this kubeconfig.
   */
  void begin(ReconcilerProcess reconciler, String kubeconfig)
      throws IOException, InterruptedException {
    Path charts = reconciler.scratch(NAMESPACE);
    secret("authority", "ca.crt", identity.authorityPem());
    cluster("sound", kubeconfig);
    for (String manner : MisbehavingServer.BEHAVIOURS) {
      String server = plain.url("http", manner);
      cluster(
          manner,
          "{apiVersion: v1, kind: Config, current-context: c, clusters: [{name: c, cluster: {server: '%s'}}], contexts: [{name: c, context: {cluster: c}}]}"
              .formatted(server));
      application(
          "api-" + manner,
          manner,
          "inline: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]");
      application("git-" + manner, "sound", "git: {url: '" + server + "'}");
      String chart = "chart: web, version: 1.0.0, repository: '" + server + "'";
      application("repository-" + manner, "sound", "helm: {" + chart + "}");
      add(
          "AddonSet",
          manner,
          "clusterRef: sound, releases: [{name: %s, namespace: default, %s}]"
              .formatted(manner, chart));
      application(
          "registry-" + manner,
          "sound",
          "helm: {chart: web, version: 1.0.0, repository: '%s', secretRef: {name: authority}}"
              .formatted(secured.url("oci", manner)));
    }
    for (int n = 0; n < CHARTS_IN_GIT; n++) {
      Files.writeString(
          Files.createDirectory(charts.resolve("chart-" + n)).resolve("Chart.yaml"),
          "{apiVersion: v2, name: all, version: 1.0.0, dependencies: [{name: web, version: 1.0.0, repository: '%s'}]}"
              .formatted(plain.url("http", "hung")));
      application(
          "dependency-hung-" + n,
          "sound",
          "git: {url: 'file://%s', path: chart-%d}".formatted(charts, n));
    }
    GitFolder.init(charts).commitAll();
    reconciler.gateway().post("/api/v1/apply", String.join("\n---\n", documents));
  }

  /** The Ready condition of each resource that has a broken server, by its kind and name. */
  Map<String, JsonNode> readiness(ReconcilerProcess reconciler) {
    Map<String, JsonNode> conditions = new TreeMap<>();
    for (String plural : List.of("externalclusters", "applications", "addonsets")) {
      String list = reconciler.gateway().get("/api/v1/namespaces/" + NAMESPACE + "/" + plural);
      for (JsonNode item : Json.read(list, JsonNode.class).path("items")) {
        conditions.put(
            plural + "/" + item.at("/metadata/name").asText(), item.at("/status/conditions/0"));
      }
    }
    conditions.remove("externalclusters/sound");
    return conditions;
  }

  int calls() {
    return plain.calls() + secured.calls();
  }

  @Override
  public void close() throws IOException {
    plain.close();
    secured.close();
  }

  private void cluster(String name, String kubeconfig) {
    secret(name, "value", kubeconfig);
    add("ExternalCluster", name, "kubeconfigSecretRef: {name: " + name + ", key: value}");
  }

  private void application(String name, String cluster, String source) {
    add(
        "Application",
        name,
        "clusterRef: %s, targetNamespace: default, source: {%s}".formatted(cluster, source));
  }

  private void secret(String name, String key, String value) {
    documents.add(
        "apiVersion: v1\nkind: Secret\nmetadata: {name: %s, namespace: %s}\nstringData: %s"
            .formatted(name, NAMESPACE, Json.text(Map.of(key, value))));
  }

  private void add(String kind, String name, String spec) {
    documents.add(
        "apiVersion: slipway.dev/v1alpha1\nkind: %s\nmetadata: {name: %s, namespace: %s}\nspec: {%s}"
            .formatted(kind, name, NAMESPACE, spec));
  }
}
