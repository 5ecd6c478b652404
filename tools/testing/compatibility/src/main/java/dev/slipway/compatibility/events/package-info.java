/** Checks that the events of a release can still be read. */
@NullMarked
package dev.slipway.compatibility.events;

import org.jspecify.annotations.NullMarked;
