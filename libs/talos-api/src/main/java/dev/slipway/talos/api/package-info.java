/** A typed client for the API that every Talos node serves. */
@NullMarked
package dev.slipway.talos.api;

import org.jspecify.annotations.NullMarked;
