/** The history of apply results. */
@NullMarked
package dev.slipway.gateway.results;

import org.jspecify.annotations.NullMarked;
