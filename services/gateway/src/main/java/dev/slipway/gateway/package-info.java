/** The gateway: the one way in for specs, and the one place to read them. */
@NullMarked
package dev.slipway.gateway;

import org.jspecify.annotations.NullMarked;
