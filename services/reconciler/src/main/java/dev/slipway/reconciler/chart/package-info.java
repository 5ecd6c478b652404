/**
 * Helm charts: pulled from repositories and registries, or read from git, and rendered for a
 * cluster.
 */
@NullMarked
package dev.slipway.reconciler.chart;

import org.jspecify.annotations.NullMarked;
