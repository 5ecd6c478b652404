/** Describes Slipway's public interfaces, and finds the changes that would break a client. */
@NullMarked
package dev.slipway.compatibility.surface;

import org.jspecify.annotations.NullMarked;
