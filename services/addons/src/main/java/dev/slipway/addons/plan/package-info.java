/** What a spec stands for: its presets and releases as items in a graph. */
@NullMarked
package dev.slipway.addons.plan;

import org.jspecify.annotations.NullMarked;
