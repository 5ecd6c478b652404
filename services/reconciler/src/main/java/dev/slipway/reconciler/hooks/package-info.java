/** Runs hooks. */
@NullMarked
package dev.slipway.reconciler.hooks;

import org.jspecify.annotations.NullMarked;
