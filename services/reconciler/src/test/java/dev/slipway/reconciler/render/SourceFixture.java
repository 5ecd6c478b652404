package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.ClusterId;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.yaml.Documents;
import dev.slipway.process.Limit;
import dev.slipway.process.ReadLimits;
import dev.slipway.process.Threads;
import dev.slipway.reconciler.SharedKubernetes;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.SourceSettings;
import dev.slipway.reconciler.source.git.TestRepository;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a repository and a namespace, on an API server that holds their Secrets. */
@ExtendWith(SourceFixture.SharedServer.class)
abstract class SourceFixture {
  static final String OBJECT = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}\n";
  private static final AtomicInteger TESTS = new AtomicInteger();
  static KubernetesClient client;

  static final class SharedServer implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
      ExtensionContext.Store store =
          context.getRoot().getStore(ExtensionContext.Namespace.create(getClass()));
      String kubeconfig = SharedKubernetes.of(context).kubeconfig();
      client =
          store.computeIfAbsent(
              "client",
              unused ->
                  new KubernetesClientBuilder()
                      .withConfig(Config.fromKubeconfig(kubeconfig))
                      .build(),
              KubernetesClient.class);
    }
  }

  @TempDir Path folder;
  String namespace = "source-" + TESTS.incrementAndGet();
  TestRepository repository;
  SourceRenderer sources;

  /** Fields of the spec beside its source. */
  String otherFields = "";

  @BeforeEach
  void open() {
    repository = new TestRepository(folder.resolve("my repo 100%"));
    sources = sources(true, SourceLimits.DEFAULT);
  }

  @AfterEach
  void close() {
    sources.close();
  }

  SourceRenderer sources(boolean allowFiles, SourceLimits limits) {
    return sources(allowFiles, limits, Map.of());
  }

  void limit(Map<Limit, String> reads) {
    sources.close();
    sources = sources(true, SourceLimits.DEFAULT, reads);
  }

  private SourceRenderer sources(
      boolean allowFiles, SourceLimits limits, Map<Limit, String> reads) {
    return new SourceRenderer(
        new SourceSettings(
            folder.resolve("work"),
            allowFiles,
            tool(Tool.HELM),
            tool(Tool.KUSTOMIZE),
            tool(Tool.SOPS),
            limits,
            ReadLimits.of(reads)),
        new ManagementCluster(client));
  }

  static String tool(Tool tool) {
    return Toolchain.standard().find(tool).toString();
  }

  static ClusterAccess access() {
    return new ClusterAccess.Granted(new ClusterId("default", "edge"), "uid", client, "");
  }

  /** A spec as a user writes it, which has passed admission. */
  static ApplicationSpec spec(String source) {
    return spec(source, "");
  }

  static ApplicationSpec spec(String source, String otherFields) {
    Validation validation =
        Validation.of(
            Documents.read(
                """
                apiVersion: slipway.dev/v1alpha1
                kind: Application
                metadata: {name: shop}
                spec: {clusterRef: edge, targetNamespace: shop, source: {%s}, %s}
                """
                    .formatted(source, otherFields)),
            Channel.forUsers("default", InputLimits.DEFAULT));
    assertThat(validation.violations()).isEmpty();
    return (ApplicationSpec) validation.manifests().get(0).spec();
  }

  /** Commits what was written, and names the repository with these further fields. */
  String git(String fields) throws Exception {
    repository.commit();
    return "git: {url: '%s', %s}".formatted(repository.url(), fields);
  }

  Rendering render(String source) {
    return render(source, null);
  }

  Rendering render(String source, String revision) {
    return Threads.resultOf(
        sources.render(
            Kinds.APPLICATION.key(namespace, "shop"),
            spec(source, otherFields),
            access(),
            ChartInstallState.NONE,
            revision),
        Duration.ofMinutes(1),
        "the rendering");
  }

  List<String> names(String source) {
    return render(source).manifests().stream().map(Manifest::name).toList();
  }

  JsonNode object(String source, String name) {
    return render(source).manifests().stream()
        .filter(manifest -> manifest.name().startsWith(name))
        .map(manifest -> Json.read(manifest.json(), JsonNode.class))
        .findFirst()
        .orElseThrow();
  }

  AbstractStringAssert<?> assertFault(String source) {
    return assertThat(
        org.junit.jupiter.api.Assertions.assertThrows(SourceException.class, () -> render(source))
            .getMessage());
  }

  void secret(String name, Map<String, String> values) {
    client.secrets().inNamespace(namespace).withName(name).delete();
    new ManagementCluster(client)
        .createSecret(ManagementCluster.ownSecret(namespace, name, Map.of(), values));
  }

  void link(String file, String target) throws IOException {
    Files.createDirectories(repository.folder().resolve(file).getParent());
    Files.createSymbolicLink(repository.folder().resolve(file), Path.of(target));
  }

  String run(Tool tool, String... arguments) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(Stream.of(tool(tool)), Stream.of(arguments)).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true);
    builder.environment().put("HOME", folder.toString());
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
