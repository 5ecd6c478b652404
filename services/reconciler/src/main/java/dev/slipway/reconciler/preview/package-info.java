/** Answers {@code slipway diff}: what a sync or a deletion would do. */
@NullMarked
package dev.slipway.reconciler.preview;

import org.jspecify.annotations.NullMarked;
