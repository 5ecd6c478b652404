/** How often a canary is judged rightly, and at what cost in failed requests. */
@NullMarked
package dev.slipway.bench.decisions;

import org.jspecify.annotations.NullMarked;
