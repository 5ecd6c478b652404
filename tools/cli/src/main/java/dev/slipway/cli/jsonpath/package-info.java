/** kubectl's dialect of JSONPath, with its templates. The JSONPath libraries speak another. */
@NullMarked
package dev.slipway.cli.jsonpath;

import org.jspecify.annotations.NullMarked;
