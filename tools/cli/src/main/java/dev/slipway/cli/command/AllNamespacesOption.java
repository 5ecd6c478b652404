package dev.slipway.cli.command;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code -A} of the commands that a viewer may run. */
public final class AllNamespacesOption {
  @Option(
      names = {"-A", "--all-namespaces"},
      description = "Every namespace that you may read, whatever -n says.")
  private boolean given;

  public boolean given() {
    return given;
  }

  /** Null for all of them. */
  public @Nullable String orElse(String namespace) {
    return given ? null : namespace;
  }

  public String describe(String namespace) {
    return given ? "any namespace that you may read" : "namespace " + namespace;
  }
}
