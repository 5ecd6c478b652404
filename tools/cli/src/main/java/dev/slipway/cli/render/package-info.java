/** What slipway talos render reads and writes. */
@NullMarked
package dev.slipway.cli.render;

import org.jspecify.annotations.NullMarked;
