/** Parses and checks the objects that a source declares. */
@NullMarked
package dev.slipway.reconciler.render.manifest;

import org.jspecify.annotations.NullMarked;
