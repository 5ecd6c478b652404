/** The shape that every resource and status shares. */
@NullMarked
package dev.slipway.model;

import org.jspecify.annotations.NullMarked;
