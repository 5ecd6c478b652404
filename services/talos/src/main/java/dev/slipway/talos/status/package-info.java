/** What Clusters and Machines report: their reasons, phases and failures. */
@NullMarked
package dev.slipway.talos.status;

import org.jspecify.annotations.NullMarked;
