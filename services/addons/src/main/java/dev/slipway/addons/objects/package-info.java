/** The steps that are not releases: single objects, and waits. */
@NullMarked
package dev.slipway.addons.objects;

import org.jspecify.annotations.NullMarked;
