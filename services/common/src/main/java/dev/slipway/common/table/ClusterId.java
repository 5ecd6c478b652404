package dev.slipway.common.table;

/** A Cluster or an ExternalCluster; the two kinds share their names. */
public record ClusterId(String namespace, String name) {
  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
