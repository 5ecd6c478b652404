/** Converts a Flux repository to Applications and AddonSets. */
@NullMarked
package dev.slipway.cli.importer.flux;

import org.jspecify.annotations.NullMarked;
