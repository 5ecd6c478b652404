/** Reads, writes and watches the objects of a workload cluster. */
@NullMarked
package dev.slipway.addons.cluster;

import org.jspecify.annotations.NullMarked;
