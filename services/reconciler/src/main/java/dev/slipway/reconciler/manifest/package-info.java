/** The objects that a source declares, read and checked. */
@NullMarked
package dev.slipway.reconciler.manifest;

import org.jspecify.annotations.NullMarked;
