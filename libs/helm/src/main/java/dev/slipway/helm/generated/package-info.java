/** Finds the values that a chart makes up, and keeps those that the cluster has. */
@NullMarked
package dev.slipway.helm.generated;

import org.jspecify.annotations.NullMarked;
