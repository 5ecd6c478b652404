/** The read model: stored specs beside the statuses of the topic. */
@NullMarked
package dev.slipway.gateway.read;

import org.jspecify.annotations.NullMarked;
