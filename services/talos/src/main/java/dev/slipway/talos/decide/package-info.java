/** Decides each step of provisioning, changing and removing a node, with no clock and no I/O. */
@NullMarked
package dev.slipway.talos.decide;

import org.jspecify.annotations.NullMarked;
