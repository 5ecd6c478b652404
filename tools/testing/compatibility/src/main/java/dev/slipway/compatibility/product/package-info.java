/** The product that {@code make build} has built, and a way to run programs beside it. */
@NullMarked
package dev.slipway.compatibility.product;

import org.jspecify.annotations.NullMarked;
