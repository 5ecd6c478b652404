/** One run of an AddonSet: it advances the steps, then builds the report and the apply result. */
@NullMarked
package dev.slipway.addons.reconcile;

import org.jspecify.annotations.NullMarked;
