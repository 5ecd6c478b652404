/** Callers and their roles, and the access file that grants them. */
@NullMarked
package dev.slipway.gateway.access;

import org.jspecify.annotations.NullMarked;
