/** Turns an objective and a window into queries, and their answers into an observation. */
@NullMarked
package dev.slipway.promotion.query;

import org.jspecify.annotations.NullMarked;
