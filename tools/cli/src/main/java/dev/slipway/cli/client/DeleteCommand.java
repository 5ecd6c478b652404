package dev.slipway.cli.client;

import static java.util.Objects.requireNonNull;

import dev.slipway.cli.gateway.Gateway;
import dev.slipway.cli.progress.Awaited;
import dev.slipway.cli.progress.Goal;
import dev.slipway.cli.progress.View;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.model.admission.Accepted;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code slipway delete}. */
@Command(name = "delete", description = "Delete a resource, and what it made.")
public final class DeleteCommand extends ResourceCommand {
  @Option(names = "--wait", description = "Show progress until it is gone.")
  private boolean wait;

  @Option(names = "--orphan", description = "Forget the resource, and leave what it made.")
  private boolean orphan;

  @Mixin private TimeoutOption timeout = new TimeoutOption();

  public DeleteCommand() {
    this(Shell.ofThisProcess());
  }

  DeleteCommand(Shell shell) {
    super(shell);
  }

  @Override
  int run() throws InterruptedException {
    timeout.refuseUnless(wait);
    Gateway gateway = gateway();
    Accepted accepted = gateway.delete(orphan ? route().with("orphan", true) : route());
    print(accepted);
    if (!wait) {
      return DONE;
    }
    Awaited awaited = new Awaited(key(), requireNonNull(itemIn(accepted).uid()), new Goal.Gone());
    return conclude(waiter(gateway, timeout.value()).await(List.of(awaited), View.of(shell)));
  }
}
