package dev.slipway.addons.set;

import dev.slipway.addons.hostkey.HostKeyScans;
import dev.slipway.addons.release.Charts;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.run.Helm;
import dev.slipway.kube.watch.ClusterViews;

/** What the passes of all sets share. */
record Workshop(
    Helm helm,
    Charts charts,
    HostKeyScans scans,
    ManagementCluster management,
    ClusterViews views) {}
