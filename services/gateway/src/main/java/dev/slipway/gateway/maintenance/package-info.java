/** Background work: finishing deletions, repairing the topic, retention, and restores. */
@NullMarked
package dev.slipway.gateway.maintenance;

import org.jspecify.annotations.NullMarked;
