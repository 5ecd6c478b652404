/**
 * A kit that holds any applier to the apply contract, by comparing what it says with what it did.
 */
@NullMarked
package dev.slipway.model.conformance;

import org.jspecify.annotations.NullMarked;
