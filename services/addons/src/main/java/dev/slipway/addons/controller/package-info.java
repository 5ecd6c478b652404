/** The AddonSet controller and its settings. */
@NullMarked
package dev.slipway.addons.controller;

import org.jspecify.annotations.NullMarked;
