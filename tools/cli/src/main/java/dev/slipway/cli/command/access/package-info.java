/** The commands for tokens, cluster credentials and the audit trail. */
@NullMarked
package dev.slipway.cli.command.access;

import org.jspecify.annotations.NullMarked;
