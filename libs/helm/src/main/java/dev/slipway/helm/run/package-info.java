/** Runs helm on releases, and keeps secrets out of its errors. */
@NullMarked
package dev.slipway.helm.run;

import org.jspecify.annotations.NullMarked;
