/** Cluster, ExternalCluster, Machine and MachineTemplate. */
@NullMarked
package dev.slipway.model.kinds.cluster;

import org.jspecify.annotations.NullMarked;
