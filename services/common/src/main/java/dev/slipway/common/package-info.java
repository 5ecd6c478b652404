/** The chassis: what starts a service, and the helpers that all its parts share. */
@NullMarked
package dev.slipway.common;

import org.jspecify.annotations.NullMarked;
