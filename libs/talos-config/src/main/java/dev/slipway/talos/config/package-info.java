/** Makes Talos machine configs, with no I/O and no framework. */
@NullMarked
package dev.slipway.talos.config;

import org.jspecify.annotations.NullMarked;
