/** A site of {@code slipway up}, and the ways to reach it from outside. */
@NullMarked
package dev.slipway.chaos.site;

import org.jspecify.annotations.NullMarked;
