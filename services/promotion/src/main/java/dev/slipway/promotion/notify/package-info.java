/** Delivers what Rollouts and Notifiers have to tell, at least once. */
@NullMarked
package dev.slipway.promotion.notify;

import org.jspecify.annotations.NullMarked;
