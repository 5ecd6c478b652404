/** A real PostgreSQL on loopback. */
@NullMarked
package dev.slipway.servers.postgres;

import org.jspecify.annotations.NullMarked;
