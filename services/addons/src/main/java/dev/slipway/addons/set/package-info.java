/** One pass over an AddonSet: its steps, its progress and its report. */
@NullMarked
package dev.slipway.addons.set;

import org.jspecify.annotations.NullMarked;
