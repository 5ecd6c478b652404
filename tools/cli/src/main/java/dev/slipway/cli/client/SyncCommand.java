package dev.slipway.cli.client;

import dev.slipway.cli.terminal.Shell;
import dev.slipway.model.Action;
import picocli.CommandLine.Command;

/** {@code slipway sync}. */
@Command(name = "sync", description = "Have a resource's owner look at it now.")
public final class SyncCommand extends ActionCommand {
  public SyncCommand() {
    this(Shell.ofThisProcess());
  }

  SyncCommand(Shell shell) {
    super(shell, Action.Verb.SYNC);
  }
}
