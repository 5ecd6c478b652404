/** The requests that simulated Pods claim to serve, as Prometheus metrics. */
@NullMarked
package dev.slipway.simulator.traffic;

import org.jspecify.annotations.NullMarked;
