/** Slipway with a large fleet: growth, latency, admission, outages and takeover. */
@NullMarked
package dev.slipway.bench.scale;

import org.jspecify.annotations.NullMarked;
