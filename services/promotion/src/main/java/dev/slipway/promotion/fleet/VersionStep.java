package dev.slipway.promotion.fleet;

import dev.slipway.model.Field;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetStatus.MemberState;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is next for a Cluster's versions: Talos first, then Kubernetes, and neither ever down.
 *
 * @param raised the Cluster's spec, if it is to be raised now
 */
record VersionStep(MemberState state, String message, @Nullable ClusterSpec raised) {
  static final VersionStep DONE = new VersionStep(MemberState.HEALTHY, "", null);

  /** {@code ours}: the upgrade that the Cluster is in, if any, is this release's. */
  static VersionStep of(
      FleetCluster.@Nullable Nodes nodes, FleetSpec.@Nullable Versions wanted, boolean ours) {
    if (nodes == null || wanted == null) {
      return DONE;
    }
    ClusterSpec spec = nodes.spec();
    ClusterStatus running = nodes.status();
    // A spec may name only the minor release, and then the nodes may be ahead of it.
    String talos =
        ReleaseVersion.isAbove(
                wanted.talosVersion(),
                ReleaseVersion.later(spec.talosVersion(), running.talosVersion()))
            ? wanted.talosVersion()
            : null;
    ClusterSpec withTalos = spec.atLeast(talos, null);
    ClusterSpec withBoth = withTalos.atLeast(null, wanted.kubernetesVersion());
    Optional<String> objection =
        withBoth.equals(spec) ? Optional.empty() : objection(spec, withTalos, withBoth);
    if (objection.isPresent()) {
      return new VersionStep(MemberState.HELD, objection.get(), null);
    }
    if (talos != null) {
      return new VersionStep(
          MemberState.UPDATING, "Its Talos is being raised to " + talos, withTalos);
    }
    if (!nodes.ready() && ReleaseVersion.isAbove(wanted.talosVersion(), running.talosVersion())) {
      return awaiting(nodes, ours);
    }
    if (!withBoth.equals(spec)) {
      return new VersionStep(
          MemberState.UPDATING,
          "Its Kubernetes is being raised to " + withBoth.kubernetesVersion(),
          withBoth);
    }
    return !nodes.ready()
            && ReleaseVersion.isAbove(wanted.kubernetesVersion(), running.kubeletVersion())
        ? awaiting(nodes, ours)
        : DONE;
  }

  static VersionStep awaiting(FleetCluster.Nodes nodes, boolean ours) {
    return new VersionStep(
        !nodes.blocked() ? MemberState.UPDATING : ours ? MemberState.FAILED : MemberState.HELD,
        "The Cluster is not Ready: " + nodes.message(),
        null);
  }

  /** A spec that the nodes refuse would stay, since versions are never lowered. */
  private static Optional<String> objection(
      ClusterSpec now, ClusterSpec withTalos, ClusterSpec withBoth) {
    if (minorOf(withBoth.talosVersion()) - minorOf(now.talosVersion()) > ReleaseVersion.TALOS_STEP
        || minorOf(withBoth.kubernetesVersion()) - minorOf(now.kubernetesVersion())
            > ReleaseVersion.KUBERNETES_STEP) {
      return Optional.of(
          "It cannot go from Talos %s and Kubernetes %s to %s and %s in one step; raise its own versions first"
              .formatted(
                  now.talosVersion(),
                  now.kubernetesVersion(),
                  withBoth.talosVersion(),
                  withBoth.kubernetesVersion()));
    }
    Field spec = Field.root().at("spec");
    withTalos.check(spec);
    withBoth.check(spec);
    return spec.faults().stream()
        .findFirst()
        .map(fault -> "With the Fleet's versions, its " + fault.field() + " " + fault.message());
  }

  private static int minorOf(String version) {
    return ReleaseVersion.of(version).orElseThrow().minor();
  }
}
