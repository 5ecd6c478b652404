/** Runs the hooks of a sync or a deletion. */
@NullMarked
package dev.slipway.reconciler.hooks;

import org.jspecify.annotations.NullMarked;
