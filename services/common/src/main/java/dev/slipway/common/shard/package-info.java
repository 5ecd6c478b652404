/** Which instance of a service works on which resources. */
@NullMarked
package dev.slipway.common.shard;

import org.jspecify.annotations.NullMarked;
