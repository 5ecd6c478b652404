/** Fleets: releases, stages, and the children of each cluster. */
@NullMarked
package dev.slipway.promotion.fleet;

import org.jspecify.annotations.NullMarked;
