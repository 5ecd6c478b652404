/** Whether a live object is healthy. */
@NullMarked
package dev.slipway.kube.health;

import org.jspecify.annotations.NullMarked;
