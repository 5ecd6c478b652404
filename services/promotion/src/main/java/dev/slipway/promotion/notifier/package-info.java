/** Notifiers: which changes are news, and how each receiver is told of them. */
@NullMarked
package dev.slipway.promotion.notifier;

import org.jspecify.annotations.NullMarked;
