package dev.slipway.cli.command.importer;

import dev.slipway.cli.importer.ImportFindings;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.ImportedSpec;
import dev.slipway.cli.importer.OfflineRenderer;
import dev.slipway.cli.importer.argocd.ArgoImport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "argocd",
    description = {
      "Write the Applications and Fleets for a folder or file of Argo CD's Applications.",
      "They go to standard output. Standard error lists what was left over, and then the exit code is 1."
    },
    footer = "%nExample:%n  slipway import argocd apps --cluster edge")
public final class ImportArgoCdCommand extends ImportRepositoryCommand {
  @Option(
      names = "--destination",
      paramLabel = "NAME=CLUSTER",
      description = "Slipway's cluster for another destination, given by its name or server.")
  private Map<String, String> destinations = new LinkedHashMap<>();

  @Override
  List<ImportedSpec> convert(
      ImportRequest request, OfflineRenderer renderer, ImportFindings findings) {
    return ArgoImport.of(request, destinations, renderer, findings);
  }

  @Override
  String counted() {
    return "Applications and ApplicationSets";
  }
}
