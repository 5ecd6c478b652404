/** Keeps bundles, client files and configs in the management cluster's Secrets. */
@NullMarked
package dev.slipway.talos.secrets;

import org.jspecify.annotations.NullMarked;
