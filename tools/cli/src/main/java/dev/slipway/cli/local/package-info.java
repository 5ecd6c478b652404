/** Runs Slipway on this machine, from one folder. */
@NullMarked
package dev.slipway.cli.local;

import org.jspecify.annotations.NullMarked;
