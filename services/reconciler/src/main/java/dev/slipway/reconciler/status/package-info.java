/** The words of an Application's status that every step uses. */
@NullMarked
package dev.slipway.reconciler.status;

import org.jspecify.annotations.NullMarked;
