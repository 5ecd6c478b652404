package dev.slipway.addons.set;

import dev.slipway.addons.helm.Charts;
import dev.slipway.addons.helm.Helm;
import dev.slipway.addons.hostkey.HostKeyScans;
import dev.slipway.common.kube.ManagementCluster;

/** What the passes of all sets share. */
record Workshop(Helm helm, Charts charts, HostKeyScans scans, ManagementCluster management) {}
