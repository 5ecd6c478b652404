/** Steps that start when those they need are done, side by side where they can. */
@NullMarked
package dev.slipway.addons.graph;

import org.jspecify.annotations.NullMarked;
