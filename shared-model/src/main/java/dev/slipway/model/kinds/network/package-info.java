/** AddressPool, and the links and addresses of a node. */
@NullMarked
package dev.slipway.model.kinds.network;

import org.jspecify.annotations.NullMarked;
