/** What the gateway does unasked. */
@NullMarked
package dev.slipway.gateway.upkeep;

import org.jspecify.annotations.NullMarked;
