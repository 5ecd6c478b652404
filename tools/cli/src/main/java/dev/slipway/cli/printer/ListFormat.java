package dev.slipway.cli.printer;

import dev.slipway.model.Resource;
import dev.slipway.model.kinds.KindAliases;
import dev.slipway.model.kinds.Kinds;

/** How {@code get} prints resources. */
public sealed interface ListFormat {
  /** A table for each kind. */
  record Table(boolean wide) implements ListFormat {}

  /** {@code KIND.GROUP/NAME} on each line, which this command and kubectl both take. */
  record Names() implements ListFormat {
    public static String of(Resource resource) {
      return KindAliases.withGroup(Kinds.named(resource.kind()).orElseThrow())
          + "/"
          + resource.metadata().name();
    }
  }

  /** For programs. */
  record Data(OutputFormat format) implements ListFormat {}
}
