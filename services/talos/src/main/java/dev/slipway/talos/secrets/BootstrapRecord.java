package dev.slipway.talos.secrets;

/**
 * Which node was chosen to bootstrap etcd. It is stored before that node is asked.
 *
 * @param endpoint the URL of the Kubernetes API that the node was given
 * @param done etcd is known to have been bootstrapped
 */
public record BootstrapRecord(
    String machine, String machineUid, String address, String endpoint, boolean done) {
  public BootstrapRecord completed() {
    return new BootstrapRecord(machine, machineUid, address, endpoint, true);
  }
}
