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
import dev.slipway.pools.plan.Revision;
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

/** Finds the least that takes a running member from one revision to another. */
final class Gaps {
  /** Configs need keys to be rendered, and which keys does not change where two differ. */
  private static final class Throwaway {
    static final SecretsBundle BUNDLE =
        SecretsBundle.generate(KeyType.RSA_2048.generate().getPrivate(), Clock.systemUTC());
  }

  private final Snapshot<ClusterSpec, ClusterStatus> cluster;
  private final Map<List<String>, Disruption> known = new HashMap<>();

  Gaps(Snapshot<ClusterSpec, ClusterStatus> cluster) {
    this.cluster = cluster;
  }

  Disruption between(Revision from, Revision to) {
    return known.computeIfAbsent(
        List.of(from.id(), to.id()), unused -> ofSystem(from, to).atLeast(ofConfig(from, to)));
  }

  private static Disruption ofSystem(Revision from, Revision to) {
    PoolMembership.Pins before = from.pins();
    PoolMembership.Pins after = to.pins();
    if ((from.ownImage() || to.ownImage()) && !before.talosImage().equals(after.talosImage())) {
      return Disruption.REPLACE;
    }
    return before.talosVersion().equals(after.talosVersion())
            && Objects.equals(before.installerImage(), after.installerImage())
        ? Disruption.REFRESH
        : Disruption.RESTART;
  }

  private Disruption ofConfig(Revision from, Revision to) {
    if (from.config().equals(to.config()) && from.patches().equals(to.patches())) {
      return Disruption.REFRESH;
    }
    try {
      List<String> paths = ConfigDiff.paths(render(from), render(to));
      if (!ConfigPaths.fixedAmong(paths).isEmpty()) {
        return Disruption.REPLACE;
      }
      return ConfigPaths.needReboot(paths) ? Disruption.RESTART : Disruption.REFRESH;
    } catch (InvalidConfig e) {
      // It is in a Secret, or broken. The Machine says if it needs a reboot, or what is wrong.
      return Disruption.REFRESH;
    }
  }

  private Map<String, JsonNode> render(Revision revision) {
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
            revision.config(),
            revision.patches(),
            false,
            null);
    return ConfigDiff.documentsOf(
        new MachineConfigs(cluster.name(), spec, Throwaway.BUNDLE, shape)
            .render(machine, secret -> Optional.empty())
            .yaml());
  }
}
