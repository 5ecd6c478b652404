/** Runs a real Kubernetes control plane for each simulated cluster that has etcd quorum. */
@NullMarked
package dev.slipway.simulator.cluster;

import org.jspecify.annotations.NullMarked;
