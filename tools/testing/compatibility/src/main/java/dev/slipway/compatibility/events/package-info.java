/** Events that a release published, and what today's readers make of them. */
@NullMarked
package dev.slipway.compatibility.events;

import org.jspecify.annotations.NullMarked;
