/**
 * Decides which members a pool has, in which zones, and which are updated or healed. It does no
 * I/O.
 */
@NullMarked
package dev.slipway.pools.plan;

import org.jspecify.annotations.NullMarked;
