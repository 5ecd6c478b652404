/** Finds out who calls: tokens of each type, sign-in at the OIDC issuer, and sessions. */
@NullMarked
package dev.slipway.gateway.identity;

import org.jspecify.annotations.NullMarked;
