package dev.slipway.cli.command.offline;

import dev.slipway.cli.command.BaseCommand;
import dev.slipway.model.schema.Crds;
import dev.slipway.model.yaml.YamlWriter;
import picocli.CommandLine.Command;

@Command(
    name = "crds",
    description = "Print the CustomResourceDefinitions with which kubectl can apply specs.",
    footer = "%nExample:%n  slipway crds | kubectl apply --server-side -f -")
public final class CrdsCommand extends BaseCommand {

  @Override
  protected int run() {
    shell.out().document(YamlWriter.writeAll(Crds.all()));
    return DONE;
  }
}
