/** Takes a revision through its canary. */
@NullMarked
package dev.slipway.reconciler.canary;

import org.jspecify.annotations.NullMarked;
