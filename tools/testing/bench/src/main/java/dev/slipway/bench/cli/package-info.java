/** The time that the command line takes. */
@NullMarked
package dev.slipway.bench.cli;

import org.jspecify.annotations.NullMarked;
