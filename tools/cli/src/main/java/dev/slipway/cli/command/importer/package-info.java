/** {@code slipway import}, which writes specs for what other tools have built. */
@NullMarked
package dev.slipway.cli.command.importer;

import org.jspecify.annotations.NullMarked;
