/** Follows an Application's source and turns it into manifests. */
@NullMarked
package dev.slipway.reconciler.source;

import org.jspecify.annotations.NullMarked;
