/**
 * The simulator's HTTP port: readiness, the record, metrics, and the controls that break things.
 */
@NullMarked
package dev.slipway.simulator.control;

import org.jspecify.annotations.NullMarked;
