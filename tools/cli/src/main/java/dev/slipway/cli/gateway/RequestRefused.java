package dev.slipway.cli.gateway;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.model.admission.Violation;
import java.util.List;

/** The gateway answered, and the answer was no. Asking again would change nothing. */
public final class RequestRefused extends CommandFailure {
  private final List<Violation> violations;

  RequestRefused(String line, List<Violation> violations) {
    super(line);
    this.violations = violations;
  }

  /** The request named a resourceVersion that is not the stored one. */
  public boolean isStale() {
    return violations.stream().anyMatch(fault -> fault.field().equals("metadata.resourceVersion"));
  }

  public List<Violation> violations() {
    return violations;
  }
}
