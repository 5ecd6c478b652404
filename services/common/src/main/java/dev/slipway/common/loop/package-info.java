/** The loop that every controller runs in: observe, decide, act, report. */
@NullMarked
package dev.slipway.common.loop;

import org.jspecify.annotations.NullMarked;
