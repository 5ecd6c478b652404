package dev.slipway.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.process.Jvm;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.simulator.support.KubeHelpers;
import dev.slipway.simulator.support.PlainJson;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;

/** A simulator in a process of its own, with a real management cluster and the real talosctl. */
final class Site implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);
  static final String IMAGE = "http://images.example.com/v1.12.6/openstack-amd64.raw";

  record Output(int exit, String text) {}

  final Path folder;
  final ThrowawayKubernetes management = ThrowawayKubernetes.start();
  final KubernetesClient metal3 =
      KubeHelpers.client(Config.fromKubeconfig(management.kubeconfig()));
  final int port = FreePorts.next();

  private final HttpClient http = HttpClient.newHttpClient();
  private Process simulator;

  Site(Path folder) {
    this.folder = folder;
  }

  void start(int hosts) throws IOException {
    List<String> command =
        Jvm.command(
            256,
            List.of(
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "--dir",
                dir().toString(),
                "--kubeconfig",
                management.kubeconfigFile().toString(),
                "--hosts",
                "" + hosts,
                "--port",
                "" + port));
    simulator =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
            .start();
    eventually(() -> assertThat(call("GET", "/ready", "").statusCode()).isEqualTo(200));
  }

  Path dir() {
    return folder.resolve("with a space");
  }

  Path log() {
    return folder.resolve("simulator.log");
  }

  void kill() throws InterruptedException {
    simulator.destroyForcibly().waitFor();
  }

  /** Sends SIGTERM. */
  void stop() throws InterruptedException {
    simulator.destroy();
    simulator.waitFor();
  }

  List<ProcessId> children() {
    return ProcessFolder.under(dir()).stream()
        .flatMap(each -> each.names().stream().flatMap(name -> each.find(name).stream()))
        .toList();
  }

  HttpResponse<String> call(String method, String path, String body)
      throws IOException, InterruptedException {
    return send(method, "http://127.0.0.1:" + port + path, body);
  }

  HttpResponse<String> send(String method, String url, String body)
      throws IOException, InterruptedException {
    return http.send(
        HttpRequest.newBuilder(URI.create(url))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** Returns the record as lines such as {@code bootstrap host-1}. */
  List<String> record() throws IOException, InterruptedException {
    return PlainJson.MAPPER
        .readTree(call("GET", "/record", "").body())
        .valueStream()
        .map(entry -> entry.get("event").asText() + " " + entry.get("host").asText())
        .toList();
  }

  JsonNode host(String name) {
    return PlainJson.MAPPER.valueToTree(hostResource(name).get());
  }

  String address(String name) {
    return host(name).at("/status/hardware/nics/0/ip").asText();
  }

  void patch(String name, String mergePatch) {
    hostResource(name).patch(PatchContext.of(PatchType.JSON_MERGE), mergePatch);
  }

  void dryRun(String name, String mergePatch) {
    hostResource(name)
        .patch(
            new PatchContext.Builder()
                .withPatchType(PatchType.JSON_MERGE)
                .withDryRun(List.of("All"))
                .build(),
            mergePatch);
  }

  void awaitState(String name, String state) {
    eventually(
        () -> assertThat(host(name).at("/status/provisioning/state").asText()).isEqualTo(state));
  }

  void provision(String name, String userData, String hostname) {
    metal3
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withName(name)
                .withNamespace("default")
                .endMetadata()
                .withStringData(Map.of("userData", userData, "metaData", "hostname: " + hostname))
                .build())
        .create();
    patch(
        name,
        PlainJson.write(
            Map.of(
                "spec",
                Map.of(
                    "online",
                    true,
                    "image",
                    Map.of("url", IMAGE, "checksum", IMAGE + ".sha256"),
                    "userData",
                    Map.of("name", name),
                    "metaData",
                    Map.of("name", name)))));
  }

  Output talosctl(String... arguments) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of(Toolchain.standard().find(Tool.TALOSCTL).toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME",
                folder.toString(),
                "TALOSCONFIG",
                folder.resolve("talosconfig").toString()));
    Process process = builder.start();
    String text = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Output(process.waitFor(), text);
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(150))
        .ignoreExceptions()
        .untilAsserted(assertion);
  }

  @Override
  public void close() throws InterruptedException {
    if (simulator != null) {
      stop();
    }
    ProcessFolder.stopAllUnder(dir());
    metal3.close();
    management.close();
  }

  private Resource<GenericKubernetesResource> hostResource(String name) {
    return metal3
        .genericKubernetesResources(
            new ResourceDefinitionContext.Builder()
                .withGroup("metal3.io")
                .withVersion("v1alpha1")
                .withPlural("baremetalhosts")
                .withKind("BareMetalHost")
                .withNamespaced(true)
                .build())
        .inNamespace("default")
        .withName(name);
  }
}
