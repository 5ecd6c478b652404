/** The declarations of Slipway's Prometheus metrics. */
@NullMarked
package dev.slipway.common.metrics;

import org.jspecify.annotations.NullMarked;
