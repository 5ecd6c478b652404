package dev.slipway.cli.command.importer;

import dev.slipway.cli.importer.ImportFindings;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.ImportedSpec;
import dev.slipway.cli.importer.OfflineRenderer;
import dev.slipway.cli.importer.flux.FluxImport;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "flux",
    description = {
      "Write the Applications and AddonSets for a cluster's folder in a Flux repository.",
      "They go to standard output. Standard error lists what was left over, and then the exit code is 1."
    },
    footer = "%nExample:%n  slipway import flux clusters/edge --cluster edge")
public final class ImportFluxCommand extends ImportRepositoryCommand {
  @Override
  List<ImportedSpec> convert(
      ImportRequest request, OfflineRenderer renderer, ImportFindings findings) {
    return FluxImport.of(request, renderer, findings);
  }

  @Override
  String counted() {
    return "Kustomizations";
  }
}
