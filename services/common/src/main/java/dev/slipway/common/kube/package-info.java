/** Clients for the management cluster and for workload clusters. */
@NullMarked
package dev.slipway.common.kube;

import org.jspecify.annotations.NullMarked;
