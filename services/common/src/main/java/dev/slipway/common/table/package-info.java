/** The two compacted topics, followed into memory. */
@NullMarked
package dev.slipway.common.table;

import org.jspecify.annotations.NullMarked;
