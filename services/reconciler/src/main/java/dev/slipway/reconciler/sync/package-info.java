/** Applies a plan wave by wave, and reports the outcome. */
@NullMarked
package dev.slipway.reconciler.sync;

import org.jspecify.annotations.NullMarked;
