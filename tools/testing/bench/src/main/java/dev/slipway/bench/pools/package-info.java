/** The benchmarks of pools. */
@NullMarked
package dev.slipway.bench.pools;

import org.jspecify.annotations.NullMarked;
