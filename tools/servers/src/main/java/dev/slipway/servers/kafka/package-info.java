/** A real single-node Kafka on loopback. */
@NullMarked
package dev.slipway.servers.kafka;

import org.jspecify.annotations.NullMarked;
