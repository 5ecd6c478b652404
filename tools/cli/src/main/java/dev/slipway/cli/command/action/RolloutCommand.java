package dev.slipway.cli.command.action;

import dev.slipway.cli.command.ActionTimeoutOption;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.ResourceArgument;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Action;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Ends a Rollout or a Fleet's stage by hand, without waiting for its readings. */
abstract class RolloutCommand extends ClientCommand {
  @Parameters(
      arity = "1..2",
      paramLabel = "[KIND] NAME",
      hideParamSyntax = true,
      description = "A Rollout's name, from `slipway get rollouts`; or fleet and a Fleet's name.")
  private List<String> words = new ArrayList<>();

  @Mixin private ActionTimeoutOption timeout = new ActionTimeoutOption();

  private final Action.Verb verb;

  RolloutCommand(Action.Verb verb) {
    this.verb = verb;
  }

  @Override
  protected final int run() throws InterruptedException {
    ResourceArgument given =
        words.size() == 1 && !words.get(0).contains("/")
            ? new ResourceArgument(Kinds.ROLLOUT, null).followedBy(words.get(0))
            : ResourceArgument.parse(words.get(0))
                .followedBy(words.size() > 1 ? words.get(1) : null);
    ResourceKey key = given.key(namespace);
    return requestAction(key, verb, ApiPath.action(key, verb), timeout.value());
  }
}
