/** Benchmarks, which {@link dev.slipway.bench.Bench} runs and prints as Markdown. */
@NullMarked
package dev.slipway.bench;

import org.jspecify.annotations.NullMarked;
