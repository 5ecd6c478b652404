package dev.slipway.model.kinds.cluster;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.SetOnce;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.RootDisk;
import dev.slipway.model.kinds.network.HostNetwork;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.refs.InCluster;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One node of a Cluster, on one host.
 *
 * @param clusterRef the Cluster that it joins
 * @param bareMetalHostRef a host by name, in place of {@code hostSelector}
 * @param talosConfig takes the place of the Cluster's config settings for its role
 * @param extraPatches strategic patches for this Machine alone
 * @param bootstrap marks the one control plane that founds etcd
 * @param hostNetwork takes the place of the Cluster's
 * @param existing in place of a host, a Talos node that runs already. It is never bootstrapped or
 *     imaged, and is reset only after {@code slipway approve}.
 */
public record MachineSpec(
    @SetOnce String clusterRef,
    @SetOnce Role role,
    @SetOnce @Nullable ObjectRef bareMetalHostRef,
    @Nullable HostSelector hostSelector,
    @Nullable RootDisk rootDisk,
    @Nullable TalosConfig talosConfig,
    List<JsonNode> extraPatches,
    @Default("false") boolean bootstrap,
    @Nullable PoolMembership membership,
    @Nullable HostNetwork hostNetwork,
    @SetOnce @Nullable Existing existing)
    implements InCluster {

  /**
   * A node to take over. Its Cluster's {@code secretsRef} names the bundle that it runs with.
   *
   * @param address the node's own IP address, where its Talos API answers
   */
  public record Existing(String address) {}

  /** What the node does in its cluster. */
  public enum Role {
    CONTROLPLANE,
    WORKER;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The Cluster as this Machine is to follow it. */
  public ClusterSpec follows(ClusterSpec cluster) {
    return membership == null ? cluster : membership.pins().over(cluster);
  }

  /**
   * A member gets the Cluster's only through its pool, which sets the pace of a change. An existing
   * node keeps the network that its patches give it.
   */
  public Optional<HostNetwork> hostNetworkIn(ClusterSpec cluster) {
    return Optional.ofNullable(
        hostNetwork != null || membership != null || existing != null
            ? hostNetwork
            : cluster.hostNetwork());
  }

  /** The VIP that this node may hold. */
  public Optional<String> vipIn(ClusterSpec cluster) {
    return cluster
        .controlPlaneEndpoint()
        .virtualIp()
        .filter(unused -> role == Role.CONTROLPLANE && existing == null);
  }

  /** What its host is asked for. A VIP needs a link, even where the specs describe none. */
  public NetworkRequest networkRequestIn(ClusterSpec cluster) {
    String vip = vipIn(cluster).orElse(null);
    return new NetworkRequest(
        hostNetworkIn(cluster).orElse(vip == null ? null : HostNetwork.DHCP_ON_BOOT_NIC),
        vip,
        null,
        List.of());
  }

  @Override
  public void check(Field spec) {
    Formats.name(clusterRef, spec.at("clusterRef"));
    if (existing == null) {
      spec.require(
          (bareMetalHostRef == null) != (hostSelector == null),
          "needs exactly one of bareMetalHostRef and hostSelector");
    } else {
      Formats.address(existing.address(), spec.at("existing").at("address"));
      spec.at("existing")
          .require(
              bareMetalHostRef == null && hostSelector == null,
              "takes the place of bareMetalHostRef and hostSelector; leave those out");
      spec.at("rootDisk")
          .require(rootDisk == null, "must not be set on an existing node, which is never imaged");
      spec.at("hostNetwork")
          .require(
              hostNetwork == null,
              "must not be set on an existing node, whose links were never inspected; patch its config");
      spec.at("bootstrap")
          .require(!bootstrap, "must not be set on an existing node, whose cluster has its etcd");
    }
    spec.at("bootstrap")
        .require(!bootstrap || role == Role.CONTROLPLANE, "must not be set on a worker");
    if (bareMetalHostRef != null) {
      bareMetalHostRef.check(spec.at("bareMetalHostRef"));
    }
    if (hostSelector != null) {
      hostSelector.check(spec.at("hostSelector"));
    }
    if (rootDisk != null) {
      rootDisk.check(spec.at("rootDisk"));
    }
    if (hostNetwork != null) {
      hostNetwork.check(true, spec.at("hostNetwork"));
    }
    spec.at("extraPatches").each(extraPatches, TalosConfig::checkStrategic);
    if (talosConfig != null) {
      talosConfig.check(role, spec.at("talosConfig"));
    }
  }
}
