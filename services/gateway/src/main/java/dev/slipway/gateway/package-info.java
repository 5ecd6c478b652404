/** The gateway: it admits specs, stores them, and serves them with their statuses. */
@NullMarked
package dev.slipway.gateway;

import org.jspecify.annotations.NullMarked;
