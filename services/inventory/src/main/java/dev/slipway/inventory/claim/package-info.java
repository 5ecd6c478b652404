/** Binds claims to hosts, provisions those and frees them again. */
@NullMarked
package dev.slipway.inventory.claim;

import org.jspecify.annotations.NullMarked;
