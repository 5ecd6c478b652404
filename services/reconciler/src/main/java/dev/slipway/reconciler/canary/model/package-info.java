/** What a canary consists of and how it moves, as pure functions. */
@NullMarked
package dev.slipway.reconciler.canary.model;

import org.jspecify.annotations.NullMarked;
