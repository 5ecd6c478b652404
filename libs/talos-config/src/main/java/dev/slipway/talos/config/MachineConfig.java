package dev.slipway.talos.config;

/**
 * A node's config.
 *
 * @param digest changes with the config's content and with what else the Cluster asks of a node,
 *     but not with comments or key order
 */
public record MachineConfig(String yaml, String digest) {
  @Override
  public String toString() {
    return "MachineConfig[" + digest + "]";
  }
}
