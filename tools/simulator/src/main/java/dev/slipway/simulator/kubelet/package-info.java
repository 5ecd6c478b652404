/** A stand-in for the kubelets of one cluster, which registers Nodes and writes Pods' statuses. */
@NullMarked
package dev.slipway.simulator.kubelet;

import org.jspecify.annotations.NullMarked;
