/** Reads and writes YAML and JSON with the meaning that kubectl gives them. */
@NullMarked
package dev.slipway.model.yaml;

import org.jspecify.annotations.NullMarked;
