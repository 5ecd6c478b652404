/** One check for each promise, as a pure function of the evidence. */
@NullMarked
package dev.slipway.chaos.check;

import org.jspecify.annotations.NullMarked;
