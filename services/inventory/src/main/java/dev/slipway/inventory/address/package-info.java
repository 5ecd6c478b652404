/** AddressPools, and who holds which address. */
@NullMarked
package dev.slipway.inventory.address;

import org.jspecify.annotations.NullMarked;
