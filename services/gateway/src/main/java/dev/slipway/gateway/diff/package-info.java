/** Tells what a request would do, by asking the resources' owners. */
@NullMarked
package dev.slipway.gateway.diff;

import org.jspecify.annotations.NullMarked;
