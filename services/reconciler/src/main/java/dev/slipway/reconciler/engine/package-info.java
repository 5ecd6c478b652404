/** Takes each Application from its source through the steps of a sync. */
@NullMarked
package dev.slipway.reconciler.engine;

import org.jspecify.annotations.NullMarked;
