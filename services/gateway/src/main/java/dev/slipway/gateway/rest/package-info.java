/** The REST door. */
@NullMarked
package dev.slipway.gateway.rest;

import org.jspecify.annotations.NullMarked;
