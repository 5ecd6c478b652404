package dev.slipway.cli.command.action;

import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Action;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "rollback",
    description =
        "Take an Application or a Fleet back to an earlier revision, until its source moves on.",
    footer =
        "%nExamples:%n  slipway rollback application shop"
            + "%n  slipway rollback application shop --to 9f2c41d")
public final class RollbackCommand extends ActionCommand {
  @Option(
      names = "--to",
      paramLabel = "REVISION",
      description =
          "One from `slipway history`, or the number of a Fleet's release. Default: the one before.")
  private @Nullable String revision;

  public RollbackCommand() {
    super(Action.Verb.ROLLBACK);
  }

  @Override
  ApiPath prepare(ApiPath request) {
    return revision == null ? request : request.with("target", revision);
  }
}
