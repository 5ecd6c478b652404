/** Runs helm, kustomize and sops in private folders, with nothing of the service's own. */
@NullMarked
package dev.slipway.reconciler.program;

import org.jspecify.annotations.NullMarked;
