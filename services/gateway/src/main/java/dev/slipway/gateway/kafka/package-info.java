/** Requests over Kafka: users' on the spec topics, the services' on the child-spec topic. */
@NullMarked
package dev.slipway.gateway.kafka;

import org.jspecify.annotations.NullMarked;
