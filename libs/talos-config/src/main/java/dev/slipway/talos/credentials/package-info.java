/** Makes a cluster's secrets bundle and its client files, with no I/O and no framework. */
@NullMarked
package dev.slipway.talos.credentials;

import org.jspecify.annotations.NullMarked;
