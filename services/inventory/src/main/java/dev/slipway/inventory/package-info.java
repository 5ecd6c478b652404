/** The inventory service, which mirrors Metal3 hosts and binds claims to them. */
@NullMarked
package dev.slipway.inventory;

import org.jspecify.annotations.NullMarked;
