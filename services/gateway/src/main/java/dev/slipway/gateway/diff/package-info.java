/** Tells what a request would change, by asking the services that own the resources. */
@NullMarked
package dev.slipway.gateway.diff;

import org.jspecify.annotations.NullMarked;
