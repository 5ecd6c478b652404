/** The kinds of resource, with their defaults and rules. */
@NullMarked
package dev.slipway.model.kinds;

import org.jspecify.annotations.NullMarked;
