/** Decides the order of a sync and what each object needs, without writing anything. */
@NullMarked
package dev.slipway.reconciler.plan;

import org.jspecify.annotations.NullMarked;
