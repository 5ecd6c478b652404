/** Chaos trials: inject faults into a busy site, then check each reliability promise. */
@NullMarked
package dev.slipway.chaos;

import org.jspecify.annotations.NullMarked;
