/** What every part of the simulator uses: a work queue, JSON, and a Kubernetes client. */
@NullMarked
package dev.slipway.simulator.support;

import org.jspecify.annotations.NullMarked;
