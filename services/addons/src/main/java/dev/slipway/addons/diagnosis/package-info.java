/** Describes the cluster when a step has failed, with the likely cause. */
@NullMarked
package dev.slipway.addons.diagnosis;

import org.jspecify.annotations.NullMarked;
