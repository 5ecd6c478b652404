/** Simulated bare-metal servers behind the real protocols. */
@NullMarked
package dev.slipway.simulator;

import org.jspecify.annotations.NullMarked;
