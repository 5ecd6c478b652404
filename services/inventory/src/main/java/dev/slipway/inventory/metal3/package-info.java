/** Reads, watches and writes Metal3's BareMetalHosts. */
@NullMarked
package dev.slipway.inventory.metal3;

import org.jspecify.annotations.NullMarked;
