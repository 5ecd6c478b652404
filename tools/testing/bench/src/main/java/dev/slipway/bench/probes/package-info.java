/** What it costs to probe the members of a large pool. */
@NullMarked
package dev.slipway.bench.probes;

import org.jspecify.annotations.NullMarked;
