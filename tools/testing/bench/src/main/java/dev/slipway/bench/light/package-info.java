/** Servers and clusters that are light enough to run by the thousand, behind the real protocols. */
@NullMarked
package dev.slipway.bench.light;

import org.jspecify.annotations.NullMarked;
