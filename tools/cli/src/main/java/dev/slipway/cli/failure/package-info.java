/** The exceptions that end a command with a message and an exit code. */
@NullMarked
package dev.slipway.cli.failure;

import org.jspecify.annotations.NullMarked;
