package dev.slipway.talos.api;

/**
 * A system service of a node, such as {@code etcd} or {@code kubelet}.
 *
 * @param state Talos' word for it: {@code Preparing}, {@code Running}, {@code Finished}, …
 * @param healthy false also while the health is unknown
 */
public record NodeService(String id, String state, boolean healthy) {}
