/** What a request would do, told before it is made. */
@NullMarked
package dev.slipway.model.preview;

import org.jspecify.annotations.NullMarked;
