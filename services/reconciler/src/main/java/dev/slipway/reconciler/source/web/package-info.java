/** Sources that come over plain HTTP: OCI artefacts, and the remote files of a kustomization. */
@NullMarked
package dev.slipway.reconciler.source.web;

import org.jspecify.annotations.NullMarked;
