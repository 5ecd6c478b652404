/** Takes a Machine from its config to a Ready Node, and out of its cluster again. */
@NullMarked
package dev.slipway.talos.machine;

import org.jspecify.annotations.NullMarked;
