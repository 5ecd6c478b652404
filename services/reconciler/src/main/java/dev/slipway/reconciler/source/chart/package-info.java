/** Pulls Helm charts from repositories and registries. */
@NullMarked
package dev.slipway.reconciler.source.chart;

import org.jspecify.annotations.NullMarked;
