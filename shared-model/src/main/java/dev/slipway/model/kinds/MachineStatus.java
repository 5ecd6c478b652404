package dev.slipway.model.kinds;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a Machine has come.
 *
 * @param infrastructureReady its host is provisioned
 * @param bootstrapReady it has joined: etcd for a control plane, Kubernetes for a worker
 * @param talosAddress where its Talos API last answered
 * @param clusterGeneration the generation of the Cluster that this status has taken into account
 */
public record MachineStatus(
    boolean ready,
    boolean infrastructureReady,
    boolean bootstrapReady,
    @Nullable ObjectRef bootstrapDataSecretRef,
    @Nullable ObjectRef hostRef,
    @Nullable String nodeName,
    List<Address> addresses,
    @Nullable String talosAddress,
    long clusterGeneration) {}
