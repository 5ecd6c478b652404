/** Fetches, caches and reads charts. */
@NullMarked
package dev.slipway.helm.chart;

import org.jspecify.annotations.NullMarked;
