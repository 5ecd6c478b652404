package dev.slipway.cli.command.offline;

import dev.slipway.cli.command.BaseCommand;
import dev.slipway.cli.failure.UsageFailure;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = {
      "Print a script with which bash or zsh completes commands, options and kinds.",
      "It does not complete the names of resources."
    },
    footer = "%nExample, for ~/.bashrc or ~/.zshrc:%n  source <(slipway completion)")
public final class CompletionCommand extends BaseCommand {
  @SuppressWarnings("NullAway.Init")
  @Spec
  private CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "SHELL",
      description = "bash or zsh; one script serves both.")
  private String target = "bash";

  @Override
  protected int run() {
    if (!List.of("bash", "zsh").contains(target)) {
      throw new UsageFailure("\"" + target + "\": there is completion only for bash and zsh");
    }
    shell.out().document(AutoComplete.bash(spec.root().name(), spec.root().commandLine()));
    return DONE;
  }
}
