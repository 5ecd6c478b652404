package dev.slipway.cli.command.apply;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.RequestRefused;
import dev.slipway.cli.input.SpecDocuments;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.cli.terminal.UserShell;
import dev.slipway.model.admission.Violation;
import java.util.List;
import java.util.function.Function;

/**
 * Specs that have passed the offline checks. Faults are printed with their place, whoever finds
 * them.
 */
public final class ValidatedSpecs {
  private final UserShell shell;
  private final String consequence;
  private final SpecDocuments specs;

  /** The consequence is what a fault means for the command, such as "nothing was applied". */
  ValidatedSpecs(UserShell shell, List<String> sources, String namespace, String consequence) {
    this.shell = shell;
    this.consequence = consequence;
    this.specs = SpecDocuments.read(sources, shell);
    List<String> faults = specs.faults(namespace);
    if (!faults.isEmpty()) {
      throw listing(faults);
    }
  }

  public SpecDocuments specs() {
    return specs;
  }

  <T> T send(Function<byte[], T> request) {
    try {
      return request.apply(specs.json());
    } catch (RequestRefused e) {
      throw e.violations().isEmpty() ? e : listing(specs.located(e.violations()));
    }
  }

  /** Prints faults that the command itself found, and returns the failure that sums them up. */
  public CommandFailure refuse(List<Violation> violations) {
    return listing(specs.located(violations));
  }

  private CommandFailure listing(List<String> faults) {
    shell.err().lines(faults);
    return new CommandFailure(DisplayText.count(faults.size(), "fault") + "; " + consequence);
  }
}
