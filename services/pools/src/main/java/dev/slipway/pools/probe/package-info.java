/** Health probes of a pool's members. Start at {@link dev.slipway.pools.probe.PoolProbes}. */
@NullMarked
package dev.slipway.pools.probe;

import org.jspecify.annotations.NullMarked;
