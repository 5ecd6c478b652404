/** The commands that describe kinds or the command line, and need no server. */
@NullMarked
package dev.slipway.cli.command.offline;

import org.jspecify.annotations.NullMarked;
