package dev.slipway.cli.command.backup;

import dev.slipway.cli.backup.KubectlSecrets;
import dev.slipway.cli.backup.PostgresClient;
import dev.slipway.cli.backup.StateStores;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.local.FolderOption;
import dev.slipway.cli.local.FolderStores;
import dev.slipway.cli.terminal.UserShell;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where Slipway's state is: in a folder of {@code up}, or in a database and a cluster. */
final class StoreOptions {
  @Mixin private FolderOption dir = new FolderOption();

  @Option(
      names = "--database",
      paramLabel = "URL",
      description =
          "In place of a folder: postgresql://HOST:PORT/DATABASE, with the login in SLIPWAY_DATABASE_USER and SLIPWAY_DATABASE_PASSWORD.")
  private @Nullable String database;

  @Option(
      names = "--kubeconfig",
      paramLabel = "F",
      converter = FolderOption.NonEmptyPath.class,
      description = "The management cluster, with --database or for a restore into a new folder.")
  private @Nullable Path kubeconfig;

  /** Slipway may run meanwhile. */
  void use(UserShell shell, Consumer<StateStores> work) {
    if (database != null) {
      work.accept(named(shell, database));
    } else if (kubeconfig != null) {
      throw new UsageFailure(
          "--kubeconfig goes with --database; a folder knows its management cluster");
    } else {
      folder(shell).use(work);
    }
  }

  void useWhileDown(UserShell shell, Consumer<StateStores> work) {
    if (database != null) {
      work.accept(named(shell, database));
    } else {
      folder(shell).useWhileDown(Optional.ofNullable(kubeconfig), work);
    }
  }

  private StateStores named(UserShell shell, String url) {
    if (kubeconfig == null || dir.isGiven()) {
      throw new UsageFailure("--database needs --kubeconfig, and does not go with --dir");
    }
    Toolchain tools = tools(shell);
    return new StateStores(
        PostgresClient.at(url, shell.environment(), tools),
        new KubectlSecrets(tools.find(Tool.KUBECTL), kubeconfig, shell.environment()));
  }

  private FolderStores folder(UserShell shell) {
    return new FolderStores(dir.folder(), tools(shell), shell.err()::line);
  }

  private static Toolchain tools(UserShell shell) {
    return new Toolchain(shell.environment(), shell.err()::line);
  }
}
