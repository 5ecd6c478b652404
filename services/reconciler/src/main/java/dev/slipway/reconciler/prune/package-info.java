/** Deletes what an Application no longer declares, or hands it over. */
@NullMarked
package dev.slipway.reconciler.prune;

import org.jspecify.annotations.NullMarked;
