/** What to do to a node next. Nothing here reads a clock, makes a call or writes. */
@NullMarked
package dev.slipway.talos.decide;

import org.jspecify.annotations.NullMarked;
