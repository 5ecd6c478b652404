/** A stand-in for the Metal3 operator, which moves BareMetalHosts through their states. */
@NullMarked
package dev.slipway.simulator.metal3;

import org.jspecify.annotations.NullMarked;
