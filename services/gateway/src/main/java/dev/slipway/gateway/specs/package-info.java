/** The store of specs, which the desired-state topic is a copy of. */
@NullMarked
package dev.slipway.gateway.specs;

import org.jspecify.annotations.NullMarked;
