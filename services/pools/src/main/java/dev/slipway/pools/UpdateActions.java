package dev.slipway.pools;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.pki.KeyType;
import dev.slipway.pools.plan.TemplateRevision;
import dev.slipway.talos.config.ConfigDiff;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.credentials.SecretsBundle;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Finds the least disruptive action that takes a member from one revision to another. */
final class UpdateActions {
  /** Rendering a config needs keys. Any will do, since both sides of the diff get the same. */
  private static final class PlaceholderKeys {
    static final SecretsBundle BUNDLE =
        SecretsBundle.generate(KeyType.RSA_2048.generate().getPrivate(), Clock.systemUTC());
  }

  private final Snapshot<ClusterSpec, ClusterStatus> cluster;
  private final Map<List<String>, Disruption> known = new HashMap<>();

  UpdateActions(Snapshot<ClusterSpec, ClusterStatus> cluster) {
    this.cluster = cluster;
  }

  Disruption between(TemplateRevision from, TemplateRevision to) {
    return known.computeIfAbsent(
        List.of(from.id(), to.id()), unused -> ofSystem(from, to).atLeast(ofConfig(from, to)));
  }

  private static Disruption ofSystem(TemplateRevision from, TemplateRevision to) {
    PoolMembership.Pins before = from.pins();
    PoolMembership.Pins after = to.pins();
    if ((from.ownImage() || to.ownImage()) && !before.talosImage().equals(after.talosImage())) {
      return Disruption.REPLACE;
    }
    boolean otherExtensions =
        after.followedSchematic().isPresent()
            && !after.followedSchematic().equals(before.followedSchematic());
    return !otherExtensions
            && before.talosVersion().equals(after.talosVersion())
            && Objects.equals(before.installerImage(), after.installerImage())
        ? Disruption.REFRESH
        : Disruption.RESTART;
  }

  private Disruption ofConfig(TemplateRevision from, TemplateRevision to) {
    if (from.config().equals(to.config())
        && from.patches().equals(to.patches())
        && from.pins().strategicPatches().equals(to.pins().strategicPatches())) {
      return Disruption.REFRESH;
    }
    try {
      List<String> paths = ConfigDiff.paths(render(from), render(to));
      if (!ConfigPaths.fixedAmong(paths).isEmpty()) {
        return Disruption.REPLACE;
      }
      return ConfigPaths.needReboot(paths, to.pins().talosVersion())
          ? Disruption.RESTART
          : Disruption.REFRESH;
    } catch (InvalidConfig e) {
      // It is in a Secret, or broken. The Machine says if it needs a reboot, or what is wrong.
      return Disruption.REFRESH;
    }
  }

  private Map<String, JsonNode> render(TemplateRevision revision) {
    ClusterSpec spec = revision.pins().over(cluster.spec());
    TalosRelease shape =
        cluster
            .details()
            .map(ClusterStatus::configShape)
            .flatMap(TalosRelease::of)
            .or(() -> TalosRelease.of(cluster.spec().talosVersion()))
            .orElseThrow();
    MachineSpec machine =
        new MachineSpec(
            cluster.name(),
            MachineSpec.Role.WORKER,
            null,
            revision.selector(),
            revision.rootDisk(),
            revision.config(),
            revision.patches(),
            false,
            null,
            null,
            null);
    return ConfigDiff.documentsOf(
        new MachineConfigs(cluster.name(), spec, PlaceholderKeys.BUNDLE, shape)
            .render(machine, secret -> Optional.of(""))
            .yaml());
  }
}
