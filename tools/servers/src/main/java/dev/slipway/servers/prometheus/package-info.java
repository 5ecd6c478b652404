/** A real Prometheus on loopback. */
@NullMarked
package dev.slipway.servers.prometheus;

import org.jspecify.annotations.NullMarked;
