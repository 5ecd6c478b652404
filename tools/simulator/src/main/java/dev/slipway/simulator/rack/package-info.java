/** The servers themselves: power, disks, the Talos that runs on them, and etcd membership. */
@NullMarked
package dev.slipway.simulator.rack;

import org.jspecify.annotations.NullMarked;
