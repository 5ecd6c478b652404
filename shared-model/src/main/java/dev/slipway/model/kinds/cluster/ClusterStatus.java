package dev.slipway.model.kinds.cluster;

import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a Cluster has come.
 *
 * @param initialized etcd has been bootstrapped
 * @param kubeconfigRef set once the Kubernetes API has answered, which is when add-ons may start
 * @param configShape the Talos release that its configs are shaped for, once a host has one
 * @param talosVersion the oldest that a node runs
 * @param kubernetesVersion the oldest that a control plane runs
 * @param kubeletVersion the oldest that a node runs
 * @param turns the Machines that may change or remove their nodes now
 * @param othersWait why no other Machine may
 * @param strayEtcdMembers those that belong to no Machine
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
    @Nullable ObjectRef kubeconfigRef,
    @Nullable String configShape,
    @Nullable String talosVersion,
    @Nullable String kubernetesVersion,
    @Nullable String kubeletVersion,
    List<Turn> turns,
    @Nullable String othersWait,
    List<String> strayEtcdMembers) {
  public static final ClusterStatus NONE =
      new ClusterStatus(
          false, false, 0, 0, 0, 0, null, null, null, null, null, null, null, List.of(), null,
          List.of());

  /** The condition that holds while the Kubernetes API answers, whatever else Ready waits for. */
  public static final String API_REACHABLE = "ApiReachable";

  /** The answer to the ticket in a Machine's status. */
  public record Turn(String machine, String ticket) {}

  /** The key of the file in the Secret that {@code kubeconfigRef} names. */
  public static final String KUBECONFIG_KEY = "value";

  /** The key of the file in the Secret that {@code talosconfigRef} names. */
  public static final String TALOSCONFIG_KEY = "talosconfig";
}
