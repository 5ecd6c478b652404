/** The backup and restore commands. */
@NullMarked
package dev.slipway.cli.command.backup;

import org.jspecify.annotations.NullMarked;
