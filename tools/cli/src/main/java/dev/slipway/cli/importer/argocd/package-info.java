/** Converts an Argo CD repository to Applications and Fleets. */
@NullMarked
package dev.slipway.cli.importer.argocd;

import org.jspecify.annotations.NullMarked;
