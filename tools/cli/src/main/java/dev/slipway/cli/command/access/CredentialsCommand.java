package dev.slipway.cli.command.access;

import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.model.Durations;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Documents;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints one of a Cluster's credential files. */
abstract class CredentialsCommand extends ClientCommand {
  @Parameters(
      paramLabel = "CLUSTER",
      converter = ArgumentConverters.ToName.class,
      description = "The Cluster's name.")
  private String cluster = "";

  @Option(
      names = "--ttl",
      paramLabel = "DURATION",
      converter = ArgumentConverters.ToTimeout.class,
      description = "How long they last, up to the gateway's limit. Default: 1h.")
  private @Nullable Duration ttl;

  @Mixin private FormatOption output = new FormatOption();

  private final String file;

  CredentialsCommand(String file) {
    this.file = file;
  }

  /** Adds the options that only this file has. */
  ApiPath withOptions(ApiPath route) {
    return route;
  }

  @Override
  protected final int run() {
    ApiPath route = withOptions(ApiPath.of(Kinds.CLUSTER, namespace).at(cluster).at(file));
    String yaml = gateway().text(ttl == null ? route : route.with("ttl", Durations.format(ttl)));
    OutputFormat format = output.format();
    if (format == null || format.equals(OutputFormat.YAML)) {
      shell.out().document(yaml);
    } else {
      format.print(shell.out(), Documents.read(yaml).get(0).content());
    }
    return DONE;
  }
}
