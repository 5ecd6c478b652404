package dev.slipway.cli.command.backup;

import dev.slipway.cli.backup.BackupWriter;
import dev.slipway.cli.command.BaseCommand;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    description = {
      "Save Slipway's own state: its database and its Secrets.",
      "The file holds the keys of every cluster, and is encrypted only with --recipient."
    },
    footer =
        "%nExamples:%n  slipway backup slipway.zip"
            + "%n  slipway backup slipway.zip.age --recipient age1..."
            + "%n  slipway backup b.zip --database postgresql://db/slipway --kubeconfig config")
public final class BackupCommand extends BaseCommand {
  @Parameters(paramLabel = "FILE", description = "The file to make. It must not exist.")
  private Path file = Path.of("");

  @Option(
      names = "--recipient",
      paramLabel = "KEY",
      description = "Encrypt the file to this public key of age. May be repeated.")
  private List<String> recipients = new ArrayList<>();

  @Mixin private StoreOptions stores = new StoreOptions();

  @Override
  protected int run() {
    BackupWriter backup = new BackupWriter(shell.workingDirectory().resolve(file), recipients);
    stores.use(shell, open -> shell.out().line(backup.take(open, shell.err()::line)));
    return DONE;
  }
}
