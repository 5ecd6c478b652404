/** The work queue. */
@NullMarked
package dev.slipway.common.queue;

import org.jspecify.annotations.NullMarked;
