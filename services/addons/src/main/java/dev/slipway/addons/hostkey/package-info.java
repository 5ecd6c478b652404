/**
 * Scans and pins the SSH host keys of Argo CD's git server, and merges them into its known hosts.
 */
@NullMarked
package dev.slipway.addons.hostkey;

import org.jspecify.annotations.NullMarked;
