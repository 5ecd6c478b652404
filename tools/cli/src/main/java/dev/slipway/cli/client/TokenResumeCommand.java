package dev.slipway.cli.client;

import dev.slipway.cli.gateway.Route;
import dev.slipway.cli.terminal.Shell;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code slipway token resume}. */
@Command(
    name = "resume",
    description = "Let a named token work again after a restore.",
    footer = "%nExample:%n  slipway token resume ci -n shop")
public final class TokenResumeCommand extends ClientCommand {
  @Parameters(
      paramLabel = "NAME",
      converter = Converters.ToName.class,
      description = "The token's name.")
  private String name = "";

  public TokenResumeCommand() {
    this(Shell.ofThisProcess());
  }

  TokenResumeCommand(Shell shell) {
    super(shell);
  }

  @Override
  int run() {
    gateway()
        .exchange(
            "POST", Route.in(namespace).at("tokens").at(name).at("resume"), new byte[0], "name");
    shell.out().line("Token " + name + " resumed");
    return DONE;
  }
}
