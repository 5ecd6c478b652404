/** A stand-in for the kubelets of one cluster, which registers Nodes and runs Pods on paper. */
@NullMarked
package dev.slipway.simulator.kubelet;

import org.jspecify.annotations.NullMarked;
