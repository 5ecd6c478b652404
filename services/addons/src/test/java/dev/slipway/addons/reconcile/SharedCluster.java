package dev.slipway.addons.reconcile;

import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One API server for all test classes. It has no controllers, so a test decides when a workload is
 * healthy.
 */
final class SharedCluster implements BeforeAllCallback {
  static final Path HELM = Toolchain.standard().find(Tool.HELM);
  static final Path CHARTS =
      Path.of(System.getProperty("slipway.checkout"), "services/addons/src/test/resources/charts");

  static final Path EXAMPLES =
      Path.of(System.getProperty("slipway.checkout"), "docs/examples/charts");
  static ThrowawayKubernetes server;
  static KubernetesClient client;

  @Override
  public void beforeAll(ExtensionContext context) {
    context
        .getRoot()
        .getStore(ExtensionContext.Namespace.GLOBAL)
        .getOrComputeIfAbsent(SharedCluster.class, key -> start());
  }

  static KubernetesClient connect(String kubeconfig) {
    Config config = Config.fromKubeconfig(kubeconfig);
    config.setRequestRetryBackoffLimit(0);
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  private static AutoCloseable start() {
    server = ThrowawayKubernetes.start();
    client = connect(server.kubeconfig());
    return () -> {
      client.close();
      server.close();
    };
  }
}
