/** Runs the helm program, and finds it again after a restart. */
@NullMarked
package dev.slipway.addons.helm;

import org.jspecify.annotations.NullMarked;
