/** What Clusters and Machines report: reasons, phases, failures, and when to run again. */
@NullMarked
package dev.slipway.talos.status;

import org.jspecify.annotations.NullMarked;
