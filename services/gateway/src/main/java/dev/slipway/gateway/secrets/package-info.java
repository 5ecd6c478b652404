/** Keeps secret material out of the store and the topics. */
@NullMarked
package dev.slipway.gateway.secrets;

import org.jspecify.annotations.NullMarked;
