/** Asks the services that own resources what a request would change, and how objects fare. */
@NullMarked
package dev.slipway.gateway.diff;

import org.jspecify.annotations.NullMarked;
