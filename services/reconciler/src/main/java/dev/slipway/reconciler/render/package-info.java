/** Turns a path of a commit into manifests: a plain tree, a kustomization or a chart. */
@NullMarked
package dev.slipway.reconciler.render;

import org.jspecify.annotations.NullMarked;
