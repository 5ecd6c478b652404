package dev.slipway.cli.client;

import dev.slipway.cli.CommandFailure;
import dev.slipway.cli.gateway.Refused;
import dev.slipway.cli.input.Specs;
import dev.slipway.cli.show.Words;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.model.admission.Violation;
import java.util.List;
import java.util.function.Function;

/**
 * Specs that have passed the offline checks. Faults are printed with their place, whoever finds
 * them.
 */
final class SpecInput {
  private final Shell shell;
  private final String consequence;
  private final Specs specs;

  /** The consequence is what a fault means for the command, such as "nothing was applied". */
  SpecInput(Shell shell, List<String> sources, String namespace, String consequence) {
    this.shell = shell;
    this.consequence = consequence;
    this.specs = Specs.read(sources, shell);
    List<String> faults = specs.faults(namespace);
    if (!faults.isEmpty()) {
      throw listing(faults);
    }
  }

  Specs specs() {
    return specs;
  }

  <T> T send(Function<byte[], T> request) {
    try {
      return request.apply(specs.json());
    } catch (Refused e) {
      throw e.violations().isEmpty() ? e : listing(specs.located(e.violations()));
    }
  }

  /** Prints faults that the command itself found, and returns the failure that sums them up. */
  CommandFailure refuse(List<Violation> violations) {
    return listing(specs.located(violations));
  }

  private CommandFailure listing(List<String> faults) {
    shell.err().lines(faults);
    return new CommandFailure(Words.count(faults.size(), "fault") + "; " + consequence);
  }
}
