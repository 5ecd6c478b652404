package dev.slipway.cli.client;

import dev.slipway.cli.gateway.Route;
import dev.slipway.cli.show.Format;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Documents;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Prints one of a Cluster's credential files. */
abstract class CredentialsCommand extends ClientCommand {
  @Parameters(
      paramLabel = "CLUSTER",
      converter = Converters.ToName.class,
      description = "The Cluster's name.")
  private String cluster = "";

  @Mixin private FormatOption output = new FormatOption();

  private final String file;

  CredentialsCommand(Shell shell, String file) {
    super(shell);
    this.file = file;
  }

  @Override
  final int run() {
    String yaml = gateway().text(Route.of(Kinds.CLUSTER, namespace).at(cluster).at(file));
    shell
        .out()
        .document(
            output.format == Format.JSON
                ? Format.JSON.write(Documents.read(yaml).get(0).content())
                : yaml);
    return DONE;
  }
}
