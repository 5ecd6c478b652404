/** Follows an Application's source, and renders it: plain files, a kustomization or a chart. */
@NullMarked
package dev.slipway.reconciler.render;

import org.jspecify.annotations.NullMarked;
