/** A folder of {@code slipway up} that a release has worked in. */
@NullMarked
package dev.slipway.compatibility.folder;

import org.jspecify.annotations.NullMarked;
