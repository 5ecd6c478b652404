/** Deletes what an Application no longer declares, or passes it to a new owner. */
@NullMarked
package dev.slipway.reconciler.prune;

import org.jspecify.annotations.NullMarked;
