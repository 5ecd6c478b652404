package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.model.ResourceKey;
import dev.slipway.talos.etcd.ControlPlaneNode;
import dev.slipway.talos.etcd.EtcdInspector;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.ClusterReason;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds etcd members that belong to no Machine. It asks etcd at most once per interval. */
@Singleton
class StrayEtcdMembers {
  static final Duration INTERVAL = Duration.ofSeconds(30);

  private final Map<ResourceKey, Instant> nextCheck = new ConcurrentHashMap<>();

  /** Returns {@code known} while no check is due, or etcd cannot be asked. */
  List<String> find(Run<?, ?, ?> run, StoredBundle stored, List<String> known) {
    Instant now = Instant.now();
    if (!run.syncRequested() && now.isBefore(nextCheck.getOrDefault(run.key(), now))) {
      return known;
    }
    nextCheck.put(run.key(), now.plus(INTERVAL));
    return EtcdInspector.strays(
            new TalosNodes(stored.bundle()), ControlPlaneNode.allOf(run, run.key().name()))
        .orElse(known);
  }

  void forget(ResourceKey cluster) {
    nextCheck.remove(cluster);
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
