/** Fleets: one change through many clusters. */
@NullMarked
package dev.slipway.model.kinds.fleet;

import org.jspecify.annotations.NullMarked;
