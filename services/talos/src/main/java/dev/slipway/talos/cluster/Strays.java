package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.talos.etcd.ControlPlane;
import dev.slipway.talos.etcd.EtcdWatch;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.ClusterReason;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Looks out for etcd members that belong to no Machine, at a pace that a busy Cluster's runs do not
 * raise.
 */
@Singleton
class Strays {
  static final Duration PACE = Duration.ofSeconds(30);

  private final Map<ResourceKey, Instant> nextLook = new ConcurrentHashMap<>();

  /** What was last known stands while etcd cannot be asked. */
  List<String> find(
      Run<ClusterSpec, ClusterStatus, Remembered> run, StoredBundle stored, List<String> known) {
    Instant now = Instant.now();
    if (!run.syncRequested() && now.isBefore(nextLook.getOrDefault(run.key(), now))) {
      return known;
    }
    nextLook.put(run.key(), now.plus(PACE));
    return EtcdWatch.strays(
            new TalosNodes(stored.bundle()), ControlPlane.allOf(run, run.key().name()))
        .orElse(known);
  }

  void forget(ResourceKey cluster) {
    nextLook.remove(cluster);
  }

  static Report addTo(Report report, List<String> strays) {
    return strays.isEmpty()
        ? report
        : report.withCondition(
            "EtcdMembersKnown",
            false,
            ClusterReason.STRAY_ETCD_MEMBER.because(
                "etcd has members that belong to no Machine: "
                    + String.join(", ", strays)
                    + ". They count as down, and are left to you: talosctl etcd remove-member ID"));
  }
}
