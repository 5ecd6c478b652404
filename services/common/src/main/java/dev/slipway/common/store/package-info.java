/** Each service's PostgreSQL schema, and the outbox through which its events leave. */
@NullMarked
package dev.slipway.common.store;

import org.jspecify.annotations.NullMarked;
