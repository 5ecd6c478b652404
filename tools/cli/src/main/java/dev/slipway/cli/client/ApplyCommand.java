package dev.slipway.cli.client;

import dev.slipway.cli.gateway.Gateway;
import dev.slipway.cli.gateway.Refused;
import dev.slipway.cli.gateway.Route;
import dev.slipway.cli.input.Specs;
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
    Specs specs = readValid(NOTHING_APPLIED);
    Gateway gateway = gateway();
    Accepted accepted = send(specs, gateway);
    print(accepted);
    if (!wait) {
      return DONE;
    }
    return conclude(waiter(gateway, timeout.value()).await(awaited(accepted), View.of(shell)));
  }

  private Accepted send(Specs specs, Gateway gateway) {
    Route route = Route.apply().with("namespace", namespace);
    try {
      return gateway.post(dryRun ? route.with("dryRun", true) : route, specs.json());
    } catch (Refused e) {
      throw e.violations().isEmpty() ? e : listing(specs.located(e.violations()), NOTHING_APPLIED);
    }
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
