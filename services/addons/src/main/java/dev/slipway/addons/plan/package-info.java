/** Expands the presets and releases of a spec into an ordered list of items. */
@NullMarked
package dev.slipway.addons.plan;

import org.jspecify.annotations.NullMarked;
