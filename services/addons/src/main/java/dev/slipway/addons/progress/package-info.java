/** What an AddonSet stores between runs. */
@NullMarked
package dev.slipway.addons.progress;

import org.jspecify.annotations.NullMarked;
