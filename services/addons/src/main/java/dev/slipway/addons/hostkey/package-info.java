/**
 * The host keys of Argo CD's git server: asked for once, pinned, and merged into its known hosts.
 */
@NullMarked
package dev.slipway.addons.hostkey;

import org.jspecify.annotations.NullMarked;
