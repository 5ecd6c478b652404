package dev.slipway.cli.command.action;

import dev.slipway.cli.command.ActionTimeoutOption;
import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.model.Action;
import dev.slipway.model.Condition;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "resume",
    description = "Let Slipway act on a suspended resource again.",
    footer = "%nExamples:%n  slipway resume application shop%n  slipway resume --all")
public final class ResumeCommand extends ClientCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "KIND",
      completionCandidates = ArgumentConverters.KindNames.class,
      converter = ArgumentConverters.ToKind.class,
      description = ResourceCommand.KIND_HELP)
  private @Nullable Kind<?, ?> kind;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "NAME",
      converter = ArgumentConverters.ToName.class,
      description = "The resource's name.")
  private @Nullable String name;

  @Option(
      names = "--all",
      description =
          "Every suspended resource of the namespace, or of KIND. It waits for no answer.")
  private boolean all;

  @Mixin private ActionTimeoutOption timeout = new ActionTimeoutOption();

  @Override
  protected int run() throws InterruptedException {
    if (all && name == null) {
      return resumeAll(gateway());
    }
    if (all || kind == null || name == null) {
      throw new UsageFailure("give either KIND and NAME, or --all");
    }
    ResourceKey key = kind.key(namespace, name);
    return requestAction(
        key, Action.Verb.RESUME, ApiPath.action(key, Action.Verb.RESUME), timeout.value());
  }

  private int resumeAll(GatewayClient gateway) {
    boolean any = false;
    for (Kind<?, ?> each : Kinds.ALL) {
      if (kind != null && !kind.equals(each)) {
        continue;
      }
      for (Resource resource : gateway.resources(each, namespace)) {
        if (resource.status().condition("Suspended").filter(Condition::holds).isPresent()) {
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
