/** Finds the programs that Slipway runs, and installs those that are missing. */
@NullMarked
package dev.slipway.servers.toolchain;

import org.jspecify.annotations.NullMarked;
