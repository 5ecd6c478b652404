/** Whether a live Kubernetes object does its job. */
@NullMarked
package dev.slipway.common.health;

import org.jspecify.annotations.NullMarked;
