/** What fetching any source needs: settings, limits, credentials, shared fetches and errors. */
@NullMarked
package dev.slipway.reconciler.source;

import org.jspecify.annotations.NullMarked;
