package dev.slipway.cli.command.action;

import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Action;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sync",
    description = "Reconcile a resource now.",
    footer =
        "%nExamples:%n  slipway sync application shop"
            + "%n  slipway sync application shop --only Deployment/shop/web")
public final class SyncCommand extends ActionCommand {
  @Option(
      names = "--only",
      paramLabel = "KIND/NAMESPACE/NAME",
      split = ",",
      description = "Sync just these objects of an Application. May be repeated.")
  private List<String> only = new ArrayList<>();

  @Option(
      names = "--regenerate",
      description =
          "Make the passwords, keys and certificates that its charts generate anew, all together.")
  private boolean regenerate;

  public SyncCommand() {
    super(Action.Verb.SYNC);
  }

  @Override
  Action.Verb verb() {
    if (regenerate && !only.isEmpty()) {
      throw new UsageFailure(
          "--regenerate renews all values together, so it does not go with --only");
    }
    return regenerate ? Action.Verb.REGENERATE : Action.Verb.SYNC;
  }

  @Override
  ApiPath prepare(ApiPath request) {
    return only.isEmpty() ? request : request.with("only", String.join(",", only));
  }
}
