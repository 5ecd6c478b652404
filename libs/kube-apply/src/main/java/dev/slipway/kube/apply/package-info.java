/** Writes, heals and compares single objects. */
@NullMarked
package dev.slipway.kube.apply;

import org.jspecify.annotations.NullMarked;
