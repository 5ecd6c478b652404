/** The commands that read or wait, and change nothing. */
@NullMarked
package dev.slipway.cli.command.read;

import org.jspecify.annotations.NullMarked;
