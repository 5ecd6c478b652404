package dev.slipway.cli.importer.flux;

import dev.slipway.cli.importer.ImportFindings;
import dev.slipway.cli.importer.ImportRequest;

/** What all steps of one import share. */
record FluxContext(
    ImportRequest request,
    FluxIndex index,
    SecretCopies secrets,
    FluxSources sources,
    DeferredVariables deferred) {
  static FluxContext of(ImportRequest request, ImportFindings findings) {
    FluxIndex index = new FluxIndex();
    SecretCopies secrets = new SecretCopies(request.cluster(), index, findings);
    return new FluxContext(
        request, index, secrets, new FluxSources(request, index, secrets), new DeferredVariables());
  }
}
