package dev.slipway.cli.command.action;

import dev.slipway.cli.command.ActionTimeoutOption;
import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Action;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Ends a Rollout by hand, without waiting for its readings. */
abstract class RolloutCommand extends ClientCommand {
  @Parameters(
      index = "0",
      paramLabel = "NAME",
      converter = ArgumentConverters.ToName.class,
      description = "The Rollout's name, from `slipway get rollouts`.")
  private String name = "";

  @Mixin private ActionTimeoutOption timeout = new ActionTimeoutOption();

  private final Action.Verb verb;

  RolloutCommand(Action.Verb verb) {
    this.verb = verb;
  }

  @Override
  protected final int run() throws InterruptedException {
    ResourceKey key = Kinds.ROLLOUT.key(namespace, name);
    return requestAction(key, verb, ApiPath.action(key, verb), timeout.value());
  }
}
