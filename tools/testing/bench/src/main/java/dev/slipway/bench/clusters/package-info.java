/** Benchmarks of machine configs and host binding. */
@NullMarked
package dev.slipway.bench.clusters;

import org.jspecify.annotations.NullMarked;
