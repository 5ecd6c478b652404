/** Looks after Clusters: their secrets, the bootstrap and their readiness. */
@NullMarked
package dev.slipway.talos.cluster;

import org.jspecify.annotations.NullMarked;
