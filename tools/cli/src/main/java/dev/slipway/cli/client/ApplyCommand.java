package dev.slipway.cli.client;

import dev.slipway.cli.gateway.Gateway;
import dev.slipway.cli.gateway.Route;
import dev.slipway.cli.progress.Awaited;
import dev.slipway.cli.progress.Goal;
import dev.slipway.cli.progress.View;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.model.admission.Accepted;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code slipway apply}. */
@Command(
    name = "apply",
    description = {
      "Create or change resources: all of them, or none.",
      "Their order does not matter."
    },
    footer = "%nExample:%n  slipway apply -f cluster.yaml -f apps/ --wait --timeout 10m")
public final class ApplyCommand extends SpecCommand {
  private static final String NOTHING_APPLIED = "nothing was applied";

  @Option(names = "--wait", description = "Show progress until every resource is Ready.")
  private boolean wait;

  @Option(names = "--dry-run", description = "Have the server check it all, and store nothing.")
  private boolean dryRun;

  @Mixin private TimeoutOption timeout = new TimeoutOption();

  public ApplyCommand() {
    this(Shell.ofThisProcess());
  }

  ApplyCommand(Shell shell) {
    super(shell);
  }

  @Override
  int run() throws InterruptedException {
    timeout.refuseUnless(wait);
    if (wait && dryRun) {
      throw new Misuse("a dry run leaves nothing to wait for; leave out --wait or --dry-run");
    }
    SpecInput input = readValid(NOTHING_APPLIED);
    Gateway gateway = gateway();
    Route route = Route.apply().with("namespace", namespace);
    Accepted accepted =
        input.send(json -> gateway.post(dryRun ? route.with("dryRun", true) : route, json));
    print(accepted);
    if (!wait) {
      return DONE;
    }
    return conclude(waiter(gateway, timeout.value()).await(awaited(accepted), View.of(shell)));
  }

  /** A Secret has no generation, and nothing to become. */
  private static List<Awaited> awaited(Accepted accepted) {
    List<Awaited> awaited = new ArrayList<>();
    for (Accepted.Item item : accepted.items()) {
      if (item.uid() != null && item.generation() != null) {
        awaited.add(new Awaited(item.key(), item.uid(), new Goal.ReadyAt(item.generation())));
      }
    }
    return awaited;
  }
}
