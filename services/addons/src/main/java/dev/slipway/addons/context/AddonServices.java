package dev.slipway.addons.context;

import dev.slipway.addons.hostkey.HostKeyScanner;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.run.Helm;
import dev.slipway.kube.watch.ClusterViews;

/** The tools that the runs of all AddonSets share. */
public record AddonServices(
    Helm helm,
    ChartLoader charts,
    HostKeyScanner scanner,
    ManagementCluster management,
    ClusterViews views) {}
