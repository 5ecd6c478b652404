/** Lets {@code kubectl} drive Slipway, through custom resources in the management cluster. */
@NullMarked
package dev.slipway.gateway.bridge;

import org.jspecify.annotations.NullMarked;
