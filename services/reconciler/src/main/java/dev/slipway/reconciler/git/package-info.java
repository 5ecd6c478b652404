/** Cached git repositories, fetched in the background and read without a work tree. */
@NullMarked
package dev.slipway.reconciler.git;

import org.jspecify.annotations.NullMarked;
