/** The REST API, and the filters that run before every route. */
@NullMarked
package dev.slipway.gateway.rest;

import org.jspecify.annotations.NullMarked;
