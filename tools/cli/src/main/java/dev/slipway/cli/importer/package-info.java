/** What the imports from Flux and Argo CD share: reading a checkout, and writing specs. */
@NullMarked
package dev.slipway.cli.importer;

import org.jspecify.annotations.NullMarked;
