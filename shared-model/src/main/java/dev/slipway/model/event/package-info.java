/** The topics, and the events on them. */
@NullMarked
package dev.slipway.model.event;

import org.jspecify.annotations.NullMarked;
