/** AddonSet. */
@NullMarked
package dev.slipway.model.kinds.addon;

import org.jspecify.annotations.NullMarked;
