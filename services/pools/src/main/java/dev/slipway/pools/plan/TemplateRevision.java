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
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.util.List;

/**
 * All that members of one version have in common: a template, with what it leaves to the Cluster
 * filled in, and the pool's Node labels and annotations.
 *
 * @param ownImage the image is the template's. The Cluster's is only for new hosts, and is no part
 *     of the id.
 * @param base the digest of the {@link Base} that it was last made from
 */
public record TemplateRevision(
    String id,
    String template,
    HostSelector selector,
    PoolMembership.Pins pins,
    boolean ownImage,
    String base,
    TalosConfig config,
    List<JsonNode> patches,
    @JsonProperty("marks") MachinePoolSpec.AllInstances nodeMetadata) {
  /** What templates inherit from their Cluster. */
  public record Base(PoolMembership.Pins pins, TalosConfig workerConfig) {
    public static Base of(ClusterSpec cluster) {
      return new Base(
          new PoolMembership.Pins(
              cluster.talosVersion(),
              cluster.kubernetesVersion(),
              cluster.talosImage(),
              cluster.installerImage()),
          cluster.workerConfig());
    }

    public String digest() {
      return Digests.of(this).substring(0, 12);
    }
  }

  public static TemplateRevision of(
      String name,
      MachineTemplateSpec template,
      Base base,
      MachinePoolSpec.AllInstances nodeMetadata) {
    PoolMembership.Pins inherited = base.pins();
    PoolMembership.Pins pins =
        new PoolMembership.Pins(
            requireNonNullElse(template.talosVersion(), inherited.talosVersion()),
            inherited.kubernetesVersion(),
            requireNonNullElse(template.talosImage(), inherited.talosImage()),
            template.installerImage() != null
                ? template.installerImage()
                : inherited.installerImage());
    TalosConfig config = requireNonNullElse(template.talosConfig(), base.workerConfig());
    String digest =
        Digests.of(
            List.of(
                name,
                template,
                pins.talosVersion(),
                pins.kubernetesVersion(),
                String.valueOf(pins.installerImage()),
                config,
                nodeMetadata));
    return new TemplateRevision(
        digest.substring(0, 12),
        name,
        template.hostSelector(),
        pins,
        template.talosImage() != null,
        base.digest(),
        config,
        template.extraPatches(),
        nodeMetadata);
  }
}
