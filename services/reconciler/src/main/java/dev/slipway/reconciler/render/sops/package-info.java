/** Decrypts the files that SOPS encrypted, with age keys from a Secret. */
@NullMarked
package dev.slipway.reconciler.render.sops;

import org.jspecify.annotations.NullMarked;
