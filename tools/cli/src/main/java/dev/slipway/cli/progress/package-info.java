/** Waiting for resources, and showing how far they have come. */
@NullMarked
package dev.slipway.cli.progress;

import org.jspecify.annotations.NullMarked;
