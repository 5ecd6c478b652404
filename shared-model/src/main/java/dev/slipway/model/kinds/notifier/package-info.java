/** Notifiers, which tell people what happens to the resources of a namespace. */
@NullMarked
package dev.slipway.model.kinds.notifier;

import org.jspecify.annotations.NullMarked;
