package dev.slipway.cli.command.importer;

import static java.util.stream.Collectors.joining;

import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.BaseCommand;
import dev.slipway.cli.command.talos.RenderOutput;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.InputLimits;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.talos.importer.ImportRefused;
import dev.slipway.talos.importer.ImportedNode;
import dev.slipway.talos.importer.TalosImport;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "talos",
    description = {
      "Write the specs that take over a running Talos cluster.",
      "They go to standard output, and hold the cluster's keys in Secrets. No node is contacted, and applying them changes none."
    },
    footer =
        "%nExample:%n  slipway import talos --secrets secrets.yaml --config 192.0.2.31=cp-1.yaml")
public final class ImportTalosCommand extends BaseCommand {
  @Option(
      names = "--secrets",
      required = true,
      paramLabel = "FILE",
      description = "The cluster's bundle, as talosctl gen secrets writes it.")
  private Path secrets = Path.of("");

  @Option(
      names = "--config",
      required = true,
      arity = "1..*",
      paramLabel = "ADDRESS=FILE",
      description =
          "A node's IP address, and its machine config or the output of talosctl get machineconfig -o yaml. Give one for each node.")
  private List<String> configs = new ArrayList<>();

  @Option(
      names = "--cluster",
      paramLabel = "NAME",
      converter = ArgumentConverters.ToName.class,
      description = "The Cluster's name. Default: the configs' clusterName.")
  private @Nullable String cluster;

  @Option(
      names = "--talos-version",
      paramLabel = "VERSION",
      description =
          "The Talos release that the nodes run, such as v1.12. Default: that of the configs' installer.")
  private @Nullable String talosVersion;

  @Override
  protected int run() {
    TalosImport.Specs specs;
    try {
      TalosRelease release = release();
      List<ImportedNode> nodes = configs.stream().map(this::node).toList();
      specs =
          TalosImport.of(
              RenderOutput.readBundle(shell.workingDirectory().resolve(secrets)),
              nodes,
              cluster,
              release);
    } catch (ImportRefused e) {
      return fail(String.valueOf(e.getMessage()));
    }
    shell.out().document(YamlWriter.writeAll(specs.documents()));
    shell.err().lines(specs.notes());
    shell
        .err()
        .line(
            "The Secrets in the output hold the cluster's keys: keep them out of git. To add new Machines, set the Cluster's talosImage.");
    return DONE;
  }

  private @Nullable TalosRelease release() {
    return talosVersion == null
        ? null
        : TalosRelease.of(talosVersion.startsWith("v") ? talosVersion : "v" + talosVersion)
            .orElseThrow(
                () ->
                    new UsageFailure(
                        "--talos-version must be one of "
                            + Stream.of(TalosRelease.values())
                                .map(TalosRelease::minor)
                                .collect(joining(", "))));
  }

  private ImportedNode node(String argument) {
    String[] parts = argument.split("=", 2);
    Field address = Field.root();
    Formats.address(parts[0], address);
    if (parts.length < 2 || parts[1].isEmpty()) {
      throw new UsageFailure("--config " + argument + ": give ADDRESS=FILE");
    }
    if (!address.faults().isEmpty()) {
      throw new UsageFailure(
          "--config " + argument + ": the address " + address.faults().get(0).message());
    }
    try (InputStream file = Files.newInputStream(shell.workingDirectory().resolve(parts[1]))) {
      return ImportedNode.read(
          parts[0], parts[1], file.readNBytes(InputLimits.DEFAULT.requestBytes() + 1));
    } catch (NoSuchFileException e) {
      throw new CommandFailure("cannot read " + parts[1] + ": no such file");
    } catch (IOException e) {
      throw new CommandFailure("cannot read " + parts[1] + ": " + ErrorMessages.describe(e));
    }
  }
}
