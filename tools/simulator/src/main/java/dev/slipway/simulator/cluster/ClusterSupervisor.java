package dev.slipway.simulator.cluster;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.kubernetes.ControlPlane;
import dev.slipway.servers.kubernetes.ControlPlaneSpec;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.kubelet.Kubelet;
import dev.slipway.simulator.kubelet.Kubelets;
import dev.slipway.simulator.rack.Rack;
import dev.slipway.simulator.support.KubeHelpers;
import dev.slipway.simulator.support.RetryQueue;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts and stops one cluster's programs and kubelets, on a thread of its own, since a start takes
 * seconds.
 */
final class ClusterSupervisor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterSupervisor.class);

  /** A cluster whose API answers. */
  record Served(ParsedConfig config, ControlPlane plane, Kubelets kubelets) {}

  private final String id;
  private final Path folder;
  private final Rack rack;
  private final Toolchain toolchain;
  private final Clock clock;
  private final Runnable whenGone;
  private final RetryQueue<String> queue;
  private volatile @Nullable Served served;
  private String withheldFor = "";

  ClusterSupervisor(Path folder, Rack rack, Toolchain toolchain, Clock clock, Runnable whenGone) {
    this.id = folder.getFileName().toString();
    this.folder = folder;
    this.rack = rack;
    this.toolchain = toolchain;
    this.clock = clock;
    this.whenGone = whenGone;
    this.queue = new RetryQueue<>("cluster-" + id, key -> sync());
  }

  void requestSync() {
    queue.add("the control plane");
  }

  Optional<Served> served() {
    return Optional.ofNullable(served);
  }

  @Override
  public void close() {
    queue.close();
    stop();
  }

  private void sync() {
    ServingPolicy.Decision decision = ServingPolicy.decide(id, rack.view().clusters());
    if (decision instanceof ServingPolicy.Serve serve) {
      withheldFor = "";
      Served present = served;
      if (present != null && ControlPlaneSettings.alike(present.config(), serve.config())) {
        present.kubelets().setRunning(Kubelet.joining(serve.config(), rack.view()));
        return;
      }
      if (present != null) {
        stop();
      }
      start(serve);
    } else if (decision instanceof ServingPolicy.Withhold withhold) {
      if (!withhold.reason().equals(withheldFor)) {
        stop();
        withheldFor = withhold.reason();
        LOG.warn("Cluster {} does not serve Kubernetes: {}", id, withheldFor);
      }
    } else {
      stop();
      PrivateFiles.delete(folder);
      whenGone.run();
    }
  }

  private void start(ServingPolicy.Serve serve) {
    ParsedConfig config = serve.config();
    LOG.info("Cluster {} ({}) is starting on {}", id, config.clusterName(), config.endpoint());
    ControlPlaneSpec spec = ControlPlaneSettings.prepare(folder, serve.endpoint(), config);
    ControlPlane plane = ControlPlane.start(toolchain, spec);
    try {
      plane.startControllers();
      KubernetesClient client =
          KubeHelpers.client(
              Config.fromKubeconfig(
                  spec.kubeconfig(spec.keys().user("simulated-kubelet", "system:masters"))));
      served =
          new Served(
              config,
              plane,
              new Kubelets(client, config, Kubelet.joining(config, rack.view()), clock));
    } catch (RuntimeException e) {
      plane.close();
      throw e;
    }
    LOG.info("Cluster {} ({}) serves Kubernetes", id, config.clusterName());
  }

  private void stop() {
    Served present = served;
    served = null;
    if (present != null) {
      present.kubelets().close();
      present.plane().close();
    }
    // Also stop the processes that a killed simulator left behind.
    ProcessFolder.stopAllUnder(folder);
  }
}
