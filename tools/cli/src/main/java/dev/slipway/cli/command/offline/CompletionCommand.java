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
      "Print a script with which bash or zsh completes commands, options, kinds and names.",
      "It asks the gateway for names and namespaces, and offers none if that takes over 3 seconds."
    },
    footer = "%nExample, for ~/.bashrc or ~/.zshrc:%n  source <(slipway completion)")
public final class CompletionCommand extends BaseCommand {
  /** Wraps picocli's function, which knows only what never changes. */
  private static final String ARGUMENTS =
      """

      function _complete_slipway_arguments() {
        local line="${COMP_LINE:0:$COMP_POINT}" found
        if [[ $COMP_CWORD -gt 1 && ${line##* } != -* ]] &&
          found=$("${COMP_WORDS[0]}" __complete -- "$line" 2>/dev/null); then
          COMPREPLY=( $(printf '%s' "$found") )
        else
          _complete_slipway "$@"
        fi
      }
      complete -F _complete_slipway_arguments -o default slipway
      """;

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
    shell
        .out()
        .document(AutoComplete.bash(spec.root().name(), spec.root().commandLine()) + ARGUMENTS);
    return DONE;
  }
}
