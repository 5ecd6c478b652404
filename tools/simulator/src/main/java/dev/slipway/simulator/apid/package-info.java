/** The Talos API of each simulated node: mutual TLS, roles, and forwarding to other nodes. */
@NullMarked
package dev.slipway.simulator.apid;

import org.jspecify.annotations.NullMarked;
