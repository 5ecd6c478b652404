/** The OpenAPI and AsyncAPI documents that the gateway serves. */
@NullMarked
package dev.slipway.gateway.apidocs;

import org.jspecify.annotations.NullMarked;
