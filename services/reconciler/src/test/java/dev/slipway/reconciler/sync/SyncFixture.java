package dev.slipway.reconciler.sync;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationSpec.Source;
import dev.slipway.model.yaml.Documents;
import dev.slipway.process.ReadLimits;
import dev.slipway.reconciler.SharedKubernetes;
import dev.slipway.reconciler.engine.SyncEngine;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.SourceSettings;
import dev.slipway.reconciler.source.git.TestRepository;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import dev.slipway.testrun.TestResources;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a namespace, a repository and an engine, on an API server that all share. */
@ExtendWith(SyncFixture.SharedCluster.class)
abstract class SyncFixture {
  private static final AtomicInteger TESTS = new AtomicInteger();
  static final Path HELM = Toolchain.standard().find(Tool.HELM);

  static TestCluster cluster;

  static final class SharedCluster implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
      ThrowawayKubernetes server = SharedKubernetes.of(context);
      cluster =
          context
              .getRoot()
              .getStore(ExtensionContext.Namespace.GLOBAL)
              .computeIfAbsent(
                  TestCluster.class, unused -> new TestCluster(server), TestCluster.class);
    }
  }

  @TempDir Path folder;
  final String ns = "test-" + TESTS.incrementAndGet();
  TestRepository repository;
  private final TestResources resources = new TestResources();
  private SyncEngine engine;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @BeforeEach
  void open() throws IOException {
    repository = new TestRepository(folder.resolve("my repo"));
    Path helm = folder.resolve("helm");
    Files.writeString(
        helm, "#!/bin/sh\necho >> '%s/helm-runs'\nexec '%s' \"$@\"\n".formatted(folder, HELM));
    assertThat(helm.toFile().setExecutable(true)).isTrue();
    engine = newEngine();
  }

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  SyncEngine newEngine() {
    return newEngine("work");
  }

  SyncEngine newEngine(String workFolder) {
    SyncEngine made =
        new SyncEngine(
            new SourceSettings(
                folder.resolve(workFolder),
                true,
                folder.resolve("helm").toString(),
                Toolchain.standard().find(Tool.KUSTOMIZE).toString(),
                "sops",
                SourceLimits.DEFAULT,
                ReadLimits.of(Map.of())),
            new ManagementCluster(cluster.kubectl));
    opened.addLast(made);
    return made;
  }

  <T extends AutoCloseable> T closeLater(T resource) {
    opened.addLast(resource);
    return resource;
  }

  /** The same cluster by another way, or as somebody else. */
  ClusterAccess accessWith(Consumer<Config> change) {
    Config config = Config.fromKubeconfig(cluster.server.kubeconfig());
    change.accept(config);
    KubernetesClient client = closeLater(new KubernetesClientBuilder().withConfig(config).build());
    return new ClusterAccess.Granted(
        cluster.access().cluster(), cluster.access().clusterUid(), client, "");
  }

  TestApplication application(String name, Source source) {
    TestApplication application =
        new TestApplication(resources, name, ns, engine, cluster.access(), source);
    opened.addFirst(application);
    return application;
  }

  /** An Application whose first sync of these objects is complete. */
  TestApplication synced(String... objects) {
    TestApplication application = application("shop", inline(objects));
    application.wake();
    application.awaitReason("Ready");
    return application;
  }

  Source git() {
    return git("deploy");
  }

  Source git(String path) {
    return Source.of(ApplicationSpec.Git.of(repository.url(), null, null).withPath(path));
  }

  static Source inline(String... objects) {
    return new Source(
        null,
        null,
        null,
        Stream.of(objects)
            .map(yaml -> (ObjectNode) Documents.read(yaml).get(0).content())
            .toList());
  }

  static String configMap(String name) {
    return configMap(name, "");
  }

  static String configMap(String name, String annotations) {
    return """
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: %s, annotations: {%s}}
        data: {colour: blue}
        """
        .formatted(name, annotations);
  }

  static String deployment(String name) {
    return """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: %s}
        spec:
          replicas: 1
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}, creationTimestamp: null}
            spec:
              containers:
                - name: web
                  image: web:1
                  resources: {requests: {cpu: 1000m, memory: 3072Mi}}
        """
        .formatted(name);
  }

  static String job(String name, String annotations) {
    return """
        apiVersion: batch/v1
        kind: Job
        metadata: {name: %s, annotations: {%s}}
        spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "task:1"}]}}}
        """
        .formatted(name, annotations);
  }

  long helmRuns() {
    return folder.resolve("helm-runs").toFile().length();
  }

  /** The writes to this test's namespace that an action leads to, dry runs included. */
  List<String> writesOf(Executable action) throws Throwable {
    int before = cluster.writes().size();
    action.execute();
    return cluster.writes().stream()
        .skip(before)
        .filter(write -> write.contains("/" + ns + "/"))
        .toList();
  }

  /** Waits until what a new process has read of the source is in step. */
  void restart(TestApplication application) {
    application.restartOn(newEngine());
    application.sync();
  }

  boolean exists(String configMap) {
    return !cluster.get(TestCluster.CONFIG_MAP, ns, configMap).isMissingNode();
  }

  String colourOf(String configMap) {
    return cluster.get(TestCluster.CONFIG_MAP, ns, configMap).at("/data/colour").asText();
  }
}
