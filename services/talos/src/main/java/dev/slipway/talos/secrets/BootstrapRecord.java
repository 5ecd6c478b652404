package dev.slipway.talos.secrets;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * Which node was chosen to bootstrap etcd. It is stored before that node is asked.
 *
 * @param endpoint the URL of the Kubernetes API that the node was given
 * @param done etcd is known to have been bootstrapped
 * @param existing someone else has built the cluster, so no node is ever asked
 */
public record BootstrapRecord(
    String machine,
    String machineUid,
    String address,
    String endpoint,
    boolean done,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean existing) {
  /** For a cluster with an existing Machine, until its etcd has been seen. */
  public static final BootstrapRecord EXISTING = new BootstrapRecord("", "", "", "", false, true);

  public BootstrapRecord completed() {
    return new BootstrapRecord(machine, machineUid, address, endpoint, true, existing);
  }
}
