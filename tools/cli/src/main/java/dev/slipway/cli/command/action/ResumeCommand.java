package dev.slipway.cli.command.action;

import dev.slipway.cli.command.ActionTimeoutOption;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.OptionalResource;
import dev.slipway.cli.command.ResourceArgument;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "resume",
    description = "Let Slipway act on a suspended resource again.",
    footer = "%nExamples:%n  slipway resume application shop%n  slipway resume --all")
public final class ResumeCommand extends ClientCommand {
  @Mixin private OptionalResource target = new OptionalResource();

  @Option(
      names = "--all",
      description =
          "Every suspended resource of the namespace, or of KIND. It waits for no answer.")
  private boolean all;

  @Mixin private ActionTimeoutOption timeout = new ActionTimeoutOption();

  @Override
  protected int run() throws InterruptedException {
    ResourceArgument given = target.given().orElse(null);
    if (all && (given == null || given.name() == null)) {
      return resumeAll(gateway(), given == null ? Kinds.ALL : List.of(given.kind()));
    }
    if (all || given == null) {
      throw new UsageFailure("give either KIND and NAME, or --all");
    }
    ResourceKey key = given.key(namespace);
    return requestAction(
        key, Action.Verb.RESUME, ApiPath.action(key, Action.Verb.RESUME), timeout.value());
  }

  private int resumeAll(GatewayClient gateway, List<Kind<?, ?>> kinds) {
    boolean any = false;
    for (Kind<?, ?> each : kinds) {
      for (Resource resource : gateway.resources(each, namespace)) {
        if (resource.status().suspended()) {
          print(gateway.post(ApiPath.action(resource.key(), Action.Verb.RESUME)));
          any = true;
        }
      }
    }
    if (!any) {
      shell.err().line("Nothing reports that it is suspended in namespace " + namespace);
    }
    return DONE;
  }
}
