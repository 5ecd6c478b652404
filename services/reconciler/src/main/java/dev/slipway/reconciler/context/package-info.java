/** What the steps of one run share: cluster clients, and what is known of other Applications. */
@NullMarked
package dev.slipway.reconciler.context;

import org.jspecify.annotations.NullMarked;
