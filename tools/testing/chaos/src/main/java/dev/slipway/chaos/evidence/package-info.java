/** What a trial observes from outside. Nothing here reads a service's own state. */
@NullMarked
package dev.slipway.chaos.evidence;

import org.jspecify.annotations.NullMarked;
