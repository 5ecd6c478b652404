/** The messages and stubs that are generated from {@code machine.proto}. */
@NullMarked
package dev.slipway.talos.api.wire;

import org.jspecify.annotations.NullMarked;
