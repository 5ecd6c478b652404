package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.RootDisk;
import dev.slipway.model.kinds.network.HostNetwork;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that members of one version have in common: a template, with what it leaves to the Cluster
 * filled in, and the pool's Node labels and annotations.
 *
 * @param ownImage the image is the template's. The Cluster's is only for new hosts, and only its
 *     schematic is part of the id.
 * @param base the digest of the {@link Base} that it was last made from
 */
public record TemplateRevision(
    String id,
    String template,
    HostSelector selector,
    @Nullable RootDisk rootDisk,
    PoolMembership.Pins pins,
    boolean ownImage,
    String base,
    TalosConfig config,
    List<JsonNode> patches,
    @JsonProperty("marks") MachinePoolSpec.AllInstances nodeMetadata,
    @Nullable HostNetwork network) {
  /** What templates inherit from their Cluster. */
  public record Base(
      PoolMembership.Pins pins, TalosConfig workerConfig, @Nullable HostNetwork network) {
    public static Base of(ClusterSpec cluster) {
      return new Base(
          PoolMembership.Pins.of(cluster), cluster.workerConfig(), cluster.hostNetwork());
    }

    public String digest() {
      return Digests.of(this).substring(0, 12);
    }
  }

  /** {@code known} are the revisions that the pool's members have, by id. */
  public static TemplateRevision of(
      String name,
      MachineTemplateSpec template,
      Base base,
      MachinePoolSpec.AllInstances nodeMetadata,
      Map<String, TemplateRevision> known) {
    PoolMembership.Pins pins = base.pins().overriddenBy(template);
    TalosConfig config = requireNonNullElse(template.talosConfig(), base.workerConfig());
    List<Object> parts =
        new ArrayList<>(
            List.of(
                name,
                template,
                pins.talosVersion(),
                pins.kubernetesVersion(),
                String.valueOf(pins.installerImage()),
                config,
                nodeMetadata));
    parts.addAll(pins.strategicPatches());
    HostNetwork network = template.hostNetwork() != null ? template.hostNetwork() : base.network();
    if (network != null) {
      parts.add(network);
    }
    // Release 0.1.0 left the schematic out. Its members keep their id, or they would be updated.
    TemplateRevision earlier = known.get(idOf(parts));
    if (earlier == null || !earlier.pins().followedSchematic().equals(pins.followedSchematic())) {
      pins.followedSchematic().ifPresent(parts::add);
    }
    return new TemplateRevision(
        idOf(parts),
        name,
        template.hostSelector(),
        template.rootDisk(),
        pins,
        template.talosImage() != null,
        base.digest(),
        config,
        template.extraPatches(),
        nodeMetadata,
        network);
  }

  private static String idOf(List<Object> parts) {
    return Digests.of(parts).substring(0, 12);
  }
}
