/** A real Kubernetes control plane on loopback. */
@NullMarked
package dev.slipway.servers.kubernetes;

import org.jspecify.annotations.NullMarked;
