/** Starts the services of a process, and says whether they are ready. */
@NullMarked
package dev.slipway.common.startup;

import org.jspecify.annotations.NullMarked;
