/** What the benchmarks share: settings, the result table, a running Slipway and its clients. */
@NullMarked
package dev.slipway.bench.harness;

import org.jspecify.annotations.NullMarked;
