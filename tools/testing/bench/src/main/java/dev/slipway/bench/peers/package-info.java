/** Slipway beside the real Flux and Argo CD, on the same work. */
@NullMarked
package dev.slipway.bench.peers;

import org.jspecify.annotations.NullMarked;
