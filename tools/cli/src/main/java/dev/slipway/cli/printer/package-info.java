/** Formats resources, diffs and apply results as text. */
@NullMarked
package dev.slipway.cli.printer;

import org.jspecify.annotations.NullMarked;
