/** What the simulated users do during a trial. */
@NullMarked
package dev.slipway.chaos.workload;

import org.jspecify.annotations.NullMarked;
