package dev.slipway.testkit.throwaway;

import dev.slipway.servers.FreePorts;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.kubernetes.ClusterKeys;
import dev.slipway.servers.kubernetes.ControlPlane;
import dev.slipway.servers.kubernetes.ControlPlaneSpec;
import dev.slipway.servers.toolchain.Toolchain;
import java.nio.file.Path;
import java.util.Map;

/** A Kubernetes API server for a test. No Pod runs, since there is no kubelet. */
public final class ThrowawayKubernetes implements AutoCloseable {
  private final ThrowawayFolder folder;
  private final ControlPlane controlPlane;

  private ThrowawayKubernetes(ThrowawayFolder folder, ControlPlane controlPlane) {
    this.folder = folder;
    this.controlPlane = controlPlane;
  }

  /** etcd and the API server alone: nothing is garbage-collected and no Namespace ever goes. */
  public static ThrowawayKubernetes start() {
    return start(Map.of());
  }

  /** The same, with more flags for the API server, by name without the dashes. */
  public static ThrowawayKubernetes start(Map<String, String> flags) {
    ThrowawayFolder folder = new ThrowawayFolder();
    var spec =
        ControlPlaneSpec.of(folder.path(), ClusterKeys.generate(), FreePorts.next())
            .withApiServerFlags(flags);
    ControlPlane plane = folder.starting(() -> ControlPlane.start(Toolchain.standard(), spec));
    folder.onClose(plane::close);
    return new ThrowawayKubernetes(folder, plane);
  }

  /** With the controller manager and the scheduler as well. */
  public static ThrowawayKubernetes startWithControllers() {
    ThrowawayKubernetes cluster = start();
    cluster.folder.starting(cluster.controlPlane::startControllers);
    return cluster;
  }

  /** The file of an administrator's kubeconfig. */
  public Path kubeconfigFile() {
    return controlPlane.spec().kubeconfigFile();
  }

  public String kubeconfig() {
    return PrivateFiles.read(kubeconfigFile()).orElseThrow();
  }

  /** For stopping and starting the API server, and for other users' kubeconfigs. */
  public ControlPlane controlPlane() {
    return controlPlane;
  }

  /** Stops everything and deletes the data. */
  @Override
  public void close() {
    folder.close();
  }
}
