/** The apply contract: every planned item ends in exactly one of four lists. */
@NullMarked
package dev.slipway.model.apply;

import org.jspecify.annotations.NullMarked;
