/** Asks Talos nodes how they are, and watches and drains their Kubernetes Nodes. */
@NullMarked
package dev.slipway.talos.node;

import org.jspecify.annotations.NullMarked;
