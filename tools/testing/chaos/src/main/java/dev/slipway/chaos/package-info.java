/** Trials: a site at work, faults from a seed, and then a check of each promise. */
@NullMarked
package dev.slipway.chaos;

import org.jspecify.annotations.NullMarked;
