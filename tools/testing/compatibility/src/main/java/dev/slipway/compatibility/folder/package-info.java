/** Records a folder of {@code slipway up}, and opens it again with a later version. */
@NullMarked
package dev.slipway.compatibility.folder;

import org.jspecify.annotations.NullMarked;
