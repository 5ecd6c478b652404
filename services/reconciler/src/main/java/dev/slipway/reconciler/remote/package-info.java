/** What git and chart repositories have in common: shared fetches, and credentials from Secrets. */
@NullMarked
package dev.slipway.reconciler.remote;

import org.jspecify.annotations.NullMarked;
