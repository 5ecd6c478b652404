/** The commands that check, compare, change or delete specs. */
@NullMarked
package dev.slipway.cli.command.apply;

import org.jspecify.annotations.NullMarked;
