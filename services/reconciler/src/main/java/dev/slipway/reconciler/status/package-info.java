/** The phases and reasons of an Application's status. */
@NullMarked
package dev.slipway.reconciler.status;

import org.jspecify.annotations.NullMarked;
