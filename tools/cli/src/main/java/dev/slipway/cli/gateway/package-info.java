/** The client of the gateway's REST API and watch streams. */
@NullMarked
package dev.slipway.cli.gateway;

import org.jspecify.annotations.NullMarked;
