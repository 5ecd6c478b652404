/** Seeded bad input for the tests of parsers. */
@NullMarked
package dev.slipway.fuzz;

import org.jspecify.annotations.NullMarked;
