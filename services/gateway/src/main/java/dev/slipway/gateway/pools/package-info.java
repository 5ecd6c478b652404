/** The MachineTemplate controller, and the members of target pools. */
@NullMarked
package dev.slipway.gateway.pools;

import org.jspecify.annotations.NullMarked;
