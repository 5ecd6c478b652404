/** Renders a chart for a cluster, and finds out what it read. */
@NullMarked
package dev.slipway.helm.render;

import org.jspecify.annotations.NullMarked;
