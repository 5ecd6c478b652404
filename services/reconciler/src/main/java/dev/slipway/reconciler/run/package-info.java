/** What the steps of one run share. */
@NullMarked
package dev.slipway.reconciler.run;

import org.jspecify.annotations.NullMarked;
