/** The topics, and the clients that read and write them. */
@NullMarked
package dev.slipway.common.kafka;

import org.jspecify.annotations.NullMarked;
