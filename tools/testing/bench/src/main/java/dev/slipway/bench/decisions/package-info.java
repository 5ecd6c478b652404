/** How often a canary is judged correctly, and how many requests fail until then. */
@NullMarked
package dev.slipway.bench.decisions;

import org.jspecify.annotations.NullMarked;
