package dev.slipway.cli.command.apply;

import dev.slipway.cli.command.WaitTimeoutOption;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.progress.WaitCondition;
import dev.slipway.cli.progress.WaitTarget;
import dev.slipway.model.admission.Accepted;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "apply",
    description = {
      "Create or change resources: all of them, or none.",
      "Their order does not matter.",
      "A relative file URL in a spec, such as file:./charts, starts from the folder of the spec's file.",
      "With --wait it fails if a resource is deleted, or changed by someone else before it is Ready. `slipway wait` describes the output."
    },
    footer = "%nExample:%n  slipway apply -f cluster.yaml -f apps/ --wait --timeout 10m")
public final class ApplyCommand extends SpecCommand {
  private static final String NOTHING_APPLIED = "nothing was applied";

  @Option(names = "--wait", description = "Show progress until every resource is Ready.")
  private boolean wait;

  @Option(names = "--dry-run", description = "Have the server check it all, and store nothing.")
  private boolean dryRun;

  @Mixin private WaitTimeoutOption timeout = new WaitTimeoutOption();

  @Override
  protected int run() throws InterruptedException {
    timeout.check(wait, dryRun);

    ValidatedSpecs input = readValid(NOTHING_APPLIED);
    GatewayClient gateway = gateway();
    ApiPath route = ApiPath.apply().with("namespace", namespace);
    Accepted accepted =
        input.send(json -> gateway.post(dryRun ? route.with("dryRun", true) : route, json));
    print(accepted);
    if (!wait) {
      return DONE;
    }
    return await(targets(accepted), timeout.value());
  }

  /** Secrets are left out: they have no generation and no Ready condition. */
  private static List<WaitTarget> targets(Accepted accepted) {
    List<WaitTarget> targets = new ArrayList<>();
    for (Accepted.Item item : accepted.items()) {
      if (item.uid() != null && item.generation() != null) {
        targets.add(
            new WaitTarget(item.key(), item.uid(), new WaitCondition.ReadyAt(item.generation())));
      }
    }
    return targets;
  }
}
