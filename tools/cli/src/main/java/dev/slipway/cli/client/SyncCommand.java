package dev.slipway.cli.client;

import dev.slipway.cli.gateway.Gateway;
import dev.slipway.cli.gateway.Route;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.model.Action;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code slipway sync}. */
@Command(
    name = "sync",
    description = "Have a resource's owner look at it now.",
    footer =
        "%nExamples:%n  slipway sync application shop"
            + "%n  slipway sync application shop --only Deployment/shop/web")
public final class SyncCommand extends ActionCommand {
  @Option(
      names = "--only",
      paramLabel = "KIND/NAMESPACE/NAME",
      split = ",",
      description = "Sync just these objects of an Application. May be repeated.")
  private List<String> only = new ArrayList<>();

  @Option(
      names = "--regenerate",
      description =
          "Make the passwords, keys and certificates that its charts generate anew, all together.")
  private boolean regenerate;

  public SyncCommand() {
    this(Shell.ofThisProcess());
  }

  SyncCommand(Shell shell) {
    super(shell, Action.Verb.SYNC);
  }

  @Override
  Action.Verb verb() {
    if (regenerate && !only.isEmpty()) {
      throw new Misuse("--regenerate renews all values together, so it does not go with --only");
    }
    return regenerate ? Action.Verb.REGENERATE : Action.Verb.SYNC;
  }

  @Override
  Route prepare(Gateway gateway, Route request) {
    return only.isEmpty() ? request : request.with("only", String.join(",", only));
  }
}
