/**
 * A workload cluster as the reconciler sees it: its kinds, and shared watches on what Applications
 * own.
 */
@NullMarked
package dev.slipway.reconciler.cluster;

import org.jspecify.annotations.NullMarked;
