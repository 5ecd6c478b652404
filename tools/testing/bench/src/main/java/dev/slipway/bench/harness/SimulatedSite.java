package dev.slipway.bench.harness;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.servers.FreePorts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Slipway on simulated servers. Its clusters have two nodes and no CNI. */
public final class SimulatedSite implements AutoCloseable {
  private static final String CLUSTER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: NAME}
      spec:
        controlPlaneEndpoint: {host: 127.0.0.1, port: %d}
        talosVersion: v1.12.6
        kubernetesVersion: v1.34.3
        talosImage:
          url: http://images.example.com/talos/v1.12.6/openstack-amd64.raw
          checksum: http://images.example.com/talos/v1.12.6/sha256sum.txt
        controlPlaneConfig:
          configPatches: [{op: add, path: /cluster/network/cni, value: {name: none}}]
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: NAME-cp}
      spec: {clusterRef: NAME, role: controlplane, bootstrap: true, bareMetalHostRef: {name: host-%d, namespace: default}}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: NAME-worker}
      spec: {clusterRef: NAME, role: worker, bareMetalHostRef: {name: host-%d, namespace: default}}
      """;

  public final SlipwayFolder folder;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private JsonNode environment = Json.object();
  private int hostsTaken;

  public SimulatedSite(Path product) throws IOException {
    folder = new SlipwayFolder(product);
  }

  public void start(int clusters) throws IOException, InterruptedException {
    startWithHosts(2 * clusters);
  }

  public void startWithHosts(int hosts) throws IOException, InterruptedException {
    slipway("up", "--simulate", Integer.toString(hosts));
    environment = Json.read(slipway("env", "-o", "json"), JsonNode.class);
  }

  public void addCluster(String name) throws IOException, InterruptedException {
    hostsTaken += 2;
    call(
        "POST",
        "/api/v1/apply",
        CLUSTER.replace("NAME", name).formatted(FreePorts.next(), hostsTaken - 1, hostsTaken));
  }

  public String slipway(String... arguments) throws IOException, InterruptedException {
    return folder.slipway(Map.of(), arguments);
  }

  public JsonNode call(String method, String path, String body)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(environment.path("SLIPWAY_URL").asText() + path))
            .header("Authorization", "Bearer " + environment.path("SLIPWAY_TOKEN").asText())
            .header("Content-Type", body.startsWith("{") ? "application/json" : "application/yaml")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() >= 300) {
      throw new IOException(path + ": " + response.body());
    }
    return Json.read(response.body(), JsonNode.class);
  }

  /**
   * A value that changes whenever the services start a process. It is made of their running
   * children, and the page faults of those that have ended.
   */
  public String childProcessFingerprint() throws IOException {
    ProcessHandle services = services();
    String stat = Files.readString(Path.of("/proc", Long.toString(services.pid()), "stat"));
    String faults = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1)[8];
    return faults + " " + services.children().toList();
  }

  /** The one process that runs all services. */
  public ProcessHandle services() throws IOException {
    return folder.process("all-in-one").orElseThrow();
  }

  /** The simulator's record of reboots and wipes, oldest first. */
  public JsonNode simulatorRecord() throws IOException, InterruptedException {
    URI route =
        URI.create(
            "http://127.0.0.1:" + folder.settings().getProperty("port.simulator") + "/record");
    return Json.read(
        http.send(HttpRequest.newBuilder(route).build(), HttpResponse.BodyHandlers.ofString())
            .body(),
        JsonNode.class);
  }

  @Override
  public void close() {
    folder.remove();
  }
}
