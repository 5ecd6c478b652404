/** Carries out one Application's runs: apply, heal, prune and report. */
@NullMarked
package dev.slipway.reconciler.sync;

import org.jspecify.annotations.NullMarked;
