/** What a cluster looks like when a step has failed, and the likely cause. */
@NullMarked
package dev.slipway.addons.diagnosis;

import org.jspecify.annotations.NullMarked;
