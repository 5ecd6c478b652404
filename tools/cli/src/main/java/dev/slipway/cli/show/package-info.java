/** Resources and apply results as people read them. */
@NullMarked
package dev.slipway.cli.show;

import org.jspecify.annotations.NullMarked;
