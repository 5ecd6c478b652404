/** What all requests share: refusals, resource names, body limits and tracing. */
@NullMarked
package dev.slipway.gateway.request;

import org.jspecify.annotations.NullMarked;
