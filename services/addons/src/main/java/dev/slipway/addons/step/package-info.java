/** The steps that are not Helm releases: single objects, waits and host keys. */
@NullMarked
package dev.slipway.addons.step;

import org.jspecify.annotations.NullMarked;
