/** The spec files that apply and validate read, and where in them a fault lies. */
@NullMarked
package dev.slipway.cli.input;

import org.jspecify.annotations.NullMarked;
