/** Cached git repositories, fetched in the background and read without a work tree. */
@NullMarked
package dev.slipway.reconciler.source.git;

import org.jspecify.annotations.NullMarked;
