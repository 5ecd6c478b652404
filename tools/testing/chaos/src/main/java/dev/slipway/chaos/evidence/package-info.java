/** What the outside world has seen. Nothing here reads the state of a service. */
@NullMarked
package dev.slipway.chaos.evidence;

import org.jspecify.annotations.NullMarked;
