/** The reconciler, beside kubectl and a bare client on the same API server. */
@NullMarked
package dev.slipway.bench.reconciler;

import org.jspecify.annotations.NullMarked;
