/** Pure decisions: the order of a sync, what each object needs, and what may be pruned. */
@NullMarked
package dev.slipway.reconciler.plan;

import org.jspecify.annotations.NullMarked;
