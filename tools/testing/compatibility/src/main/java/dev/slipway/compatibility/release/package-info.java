/** The files that are recorded for each release. */
@NullMarked
package dev.slipway.compatibility.release;

import org.jspecify.annotations.NullMarked;
