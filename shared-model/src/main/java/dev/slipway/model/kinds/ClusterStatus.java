package dev.slipway.model.kinds;

import org.jspecify.annotations.Nullable;

/**
 * How far a Cluster has come.
 *
 * @param initialized etcd has been bootstrapped
 * @param kubeconfigRef set once the Kubernetes API has answered, which is when add-ons may start
 */
public record ClusterStatus(
    boolean initialized,
    boolean controlPlaneReady,
    int readyControlPlanes,
    int totalControlPlanes,
    int readyWorkers,
    int totalWorkers,
    @Nullable ObjectRef secretsRef,
    @Nullable ObjectRef talosconfigRef,
    @Nullable ObjectRef kubeconfigRef) {

  /** The key of the file in the Secret that {@code kubeconfigRef} names. */
  public static final String KUBECONFIG_KEY = "value";

  /** The key of the file in the Secret that {@code talosconfigRef} names. */
  public static final String TALOSCONFIG_KEY = "talosconfig";
}
