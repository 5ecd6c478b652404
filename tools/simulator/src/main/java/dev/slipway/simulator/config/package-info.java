/** How a Talos node reads and judges its image and its machine config. */
@NullMarked
package dev.slipway.simulator.config;

import org.jspecify.annotations.NullMarked;
