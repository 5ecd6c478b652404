/** The list of kinds. Each family has a package below, with its defaults and rules. */
@NullMarked
package dev.slipway.model.kinds;

import org.jspecify.annotations.NullMarked;
