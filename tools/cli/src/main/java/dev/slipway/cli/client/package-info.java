/** The commands that check specs or talk to a gateway. */
@NullMarked
package dev.slipway.cli.client;

import org.jspecify.annotations.NullMarked;
