/** Mirrors each BareMetalHost as a Host. */
@NullMarked
package dev.slipway.inventory.host;

import org.jspecify.annotations.NullMarked;
