/** Tells what a sync would do. */
@NullMarked
package dev.slipway.reconciler.preview;

import org.jspecify.annotations.NullMarked;
