package dev.slipway.model.kinds.cluster;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.SetOnce;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.refs.InCluster;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One node of a Cluster, on one host.
 *
 * @param clusterRef the Cluster that it joins
 * @param bareMetalHostRef a host by name, in place of {@code hostSelector}
 * @param talosConfig takes the place of the Cluster's config settings for its role
 * @param extraPatches strategic patches for this Machine alone
 * @param bootstrap marks the one control plane that founds etcd
 */
public record MachineSpec(
    @SetOnce String clusterRef,
    @SetOnce Role role,
    @SetOnce @Nullable ObjectRef bareMetalHostRef,
    @Nullable HostSelector hostSelector,
    @Nullable TalosConfig talosConfig,
    List<JsonNode> extraPatches,
    @Default("false") boolean bootstrap,
    @Nullable PoolMembership membership)
    implements InCluster {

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

  @Override
  public void check(Field spec) {
    Formats.name(clusterRef, spec.at("clusterRef"));
    spec.require(
        (bareMetalHostRef == null) != (hostSelector == null),
        "needs exactly one of bareMetalHostRef and hostSelector");
    spec.at("bootstrap")
        .require(!bootstrap || role == Role.CONTROLPLANE, "must not be set on a worker");
    if (bareMetalHostRef != null) {
      bareMetalHostRef.check(spec.at("bareMetalHostRef"));
    }
    if (hostSelector != null) {
      hostSelector.check(spec.at("hostSelector"));
    }
    spec.at("extraPatches").each(extraPatches, TalosConfig::checkStrategic);
    if (talosConfig != null) {
      talosConfig.check(role, spec.at("talosConfig"));
    }
  }
}
