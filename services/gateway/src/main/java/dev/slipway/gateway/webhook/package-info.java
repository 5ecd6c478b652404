/** The push webhook of git servers, which syncs the Applications that a push concerns. */
@NullMarked
package dev.slipway.gateway.webhook;

import org.jspecify.annotations.NullMarked;
