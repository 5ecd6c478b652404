/** Applies a plan, wave by wave, and judges the outcome. */
@NullMarked
package dev.slipway.reconciler.sync;

import org.jspecify.annotations.NullMarked;
