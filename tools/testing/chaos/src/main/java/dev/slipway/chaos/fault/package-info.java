/** The faults of a trial, and their injection. */
@NullMarked
package dev.slipway.chaos.fault;

import org.jspecify.annotations.NullMarked;
