/** MachinePool. */
@NullMarked
package dev.slipway.model.kinds.pool;

import org.jspecify.annotations.NullMarked;
