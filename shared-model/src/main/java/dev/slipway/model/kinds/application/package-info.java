/** Application. */
@NullMarked
package dev.slipway.model.kinds.application;

import org.jspecify.annotations.NullMarked;
