/** Accounts for what a run applied. */
@NullMarked
package dev.slipway.talos.result;

import org.jspecify.annotations.NullMarked;
