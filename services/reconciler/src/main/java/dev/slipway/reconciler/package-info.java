/** The service that keeps Applications in step with their source. */
@NullMarked
package dev.slipway.reconciler;

import org.jspecify.annotations.NullMarked;
