package dev.slipway.cli.command.action;

import dev.slipway.cli.command.ActionTimeoutOption;
import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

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
    ResourceKey key;
    try {
      Kind<?, ?> kind =
          words.size() == 1 ? Kinds.ROLLOUT : new ArgumentConverters.ToKind().convert(words.get(0));
      key =
          kind.key(namespace, new ArgumentConverters.ToName().convert(words.get(words.size() - 1)));
    } catch (TypeConversionException e) {
      throw new UsageFailure(String.valueOf(e.getMessage()));
    }
    return requestAction(key, verb, ApiPath.action(key, verb), timeout.value());
  }
}
