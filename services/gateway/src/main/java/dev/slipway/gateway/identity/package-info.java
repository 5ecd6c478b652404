/** Authenticates bearer tokens: the root token, named tokens and OIDC tokens. */
@NullMarked
package dev.slipway.gateway.identity;

import org.jspecify.annotations.NullMarked;
