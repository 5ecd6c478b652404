/** Decides, with no I/O, what a running node changes next and which Machines may act now. */
@NullMarked
package dev.slipway.talos.change;

import org.jspecify.annotations.NullMarked;
