package dev.slipway.cli.command.backup;

import dev.slipway.cli.backup.BackupRestorer;
import dev.slipway.cli.command.ActionTimeoutOption;
import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.ResourceArgument;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Action;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.KindAliases;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "restore",
    customSynopsis = {
      "slipway restore FILE [OPTIONS]",
      "   or: slipway restore cluster NAME [OPTIONS]"
    },
    description = "Restore Slipway from a backup, or a Cluster's etcd from a snapshot.",
    footer =
        "%nExamples:%n  slipway restore slipway.zip"
            + "%n  slipway restore slipway.zip --secret default/edge-secrets"
            + "%n  slipway restore cluster edge")
public final class RestoreCommand extends ClientCommand {
  private static final List<String> FOR_A_CLUSTER = List.of("--from", "--namespace", "--timeout");
  private static final List<String> FOR_A_FILE =
      List.of("--dir", "--database", "--kubeconfig", "--replace", "--secret", "--identity");

  @SuppressWarnings("NullAway.Init")
  @Spec
  private CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "FILE",
      description = "A file of \"slipway backup\", or the word cluster.")
  private String subject = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "NAME",
      converter = ArgumentConverters.ToName.class,
      description = "The Cluster's name.")
  private @Nullable String name;

  @Option(
      names = "--from",
      paramLabel = "SNAPSHOT",
      description = "The name of the Cluster's snapshot. Default: the newest.")
  private @Nullable String snapshot;

  @Option(names = "--replace", description = "Replace a database that holds resources.")
  private boolean replace;

  @Option(
      names = "--secret",
      paramLabel = "NAMESPACE/NAME",
      description = "Restore only this Secret, if it is missing. Slipway may run meanwhile.")
  private List<String> secrets = new ArrayList<>();

  @Option(
      names = "--identity",
      paramLabel = "KEYFILE",
      description = "Decrypt the backup with a key in this file of age-keygen. May be repeated.")
  private List<Path> identities = new ArrayList<>();

  @Mixin private StoreOptions stores = new StoreOptions();
  @Mixin private ActionTimeoutOption timeout = new ActionTimeoutOption();

  @Override
  protected int run() throws InterruptedException {
    return name != null || isKindSlashName() ? restoreEtcd() : restoreSlipway();
  }

  /** A file of that name comes first. */
  private boolean isKindSlashName() {
    String[] parts = subject.split("/", -1);
    return parts.length == 2
        && KindAliases.find(parts[0]).isPresent()
        && !Files.exists(shell.workingDirectory().resolve(subject));
  }

  private int restoreSlipway() {
    Path file = shell.workingDirectory().resolve(subject);
    if (KindAliases.find(subject).isPresent() && !Files.isRegularFile(file)) {
      throw new UsageFailure("name the Cluster: slipway restore cluster NAME");
    }
    refuse(FOR_A_CLUSTER, "slipway restore cluster NAME");
    if (replace && !secrets.isEmpty()) {
      throw new UsageFailure("--replace is about the database, and does not go with --secret");
    }
    BackupRestorer restore =
        BackupRestorer.from(
            file, identities.stream().map(shell.workingDirectory()::resolve).toList());
    if (secrets.isEmpty()) {
      stores.useWhileDown(shell, open -> restore.everything(open, replace, shell.out()::line));
      shell
          .err()
          .line(
              "Start Slipway now. It suspends what may have changed unseen since the backup; \"slipway audit -A\" lists that. Named tokens stay suspended until you resume them.");
    } else {
      stores.use(shell, open -> restore.only(secrets, open.secrets(), shell.out()::line));
    }
    return DONE;
  }

  private int restoreEtcd() throws InterruptedException {
    ResourceKey key = ResourceArgument.parse(subject).followedBy(name).key(namespace);
    refuse(FOR_A_FILE, "slipway restore FILE");
    ApiPath request = ApiPath.action(key, Action.Verb.RESTORE);
    return requestAction(
        key,
        Action.Verb.RESTORE,
        snapshot == null ? request : request.with("target", snapshot),
        timeout.value());
  }

  private void refuse(List<String> options, String form) {
    for (String option : options) {
      if (spec.commandLine().getParseResult().hasMatchedOption(option)) {
        throw new UsageFailure(option + " goes only with: " + form);
      }
    }
  }
}
