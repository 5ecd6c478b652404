/** A single-node Kafka in a JVM of its own. */
@NullMarked
package dev.slipway.broker;

import org.jspecify.annotations.NullMarked;
