/** {@code slipway talos render}, which writes machine configs with no server. */
@NullMarked
package dev.slipway.cli.command.talos;

import org.jspecify.annotations.NullMarked;
