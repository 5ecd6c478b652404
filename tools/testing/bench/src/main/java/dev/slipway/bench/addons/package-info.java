/** The three presets of an AddonSet, beside a script of helm and kubectl. */
@NullMarked
package dev.slipway.bench.addons;

import org.jspecify.annotations.NullMarked;
