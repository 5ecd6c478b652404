/** Host and HostClaim. */
@NullMarked
package dev.slipway.model.kinds.host;

import org.jspecify.annotations.NullMarked;
