/** The states of steps, and their order by dependencies. */
@NullMarked
package dev.slipway.addons.graph;

import org.jspecify.annotations.NullMarked;
