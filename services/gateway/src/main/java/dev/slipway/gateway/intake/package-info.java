/** The Kafka doors: the spec topic for users, and the child-spec topic for the services. */
@NullMarked
package dev.slipway.gateway.intake;

import org.jspecify.annotations.NullMarked;
