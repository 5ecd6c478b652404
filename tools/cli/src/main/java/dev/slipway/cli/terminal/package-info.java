/** What a command reads from and writes to, and text made fit for a terminal. */
@NullMarked
package dev.slipway.cli.terminal;

import org.jspecify.annotations.NullMarked;
