/** The ways in which a spec refers to something else. */
@NullMarked
package dev.slipway.model.kinds.refs;

import org.jspecify.annotations.NullMarked;
