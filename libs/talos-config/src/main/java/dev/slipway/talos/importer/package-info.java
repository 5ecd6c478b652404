/** Turns a running cluster's machine configs into the specs that reproduce them. */
@NullMarked
package dev.slipway.talos.importer;

import org.jspecify.annotations.NullMarked;
