/** Starts the reconciler service: its controllers and its settings. */
@NullMarked
package dev.slipway.reconciler;

import org.jspecify.annotations.NullMarked;
