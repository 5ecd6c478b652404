/** Calls to the Kubernetes API, its kinds, and its failures. */
@NullMarked
package dev.slipway.kube.api;

import org.jspecify.annotations.NullMarked;
