package dev.slipway.cli.client;

import dev.slipway.cli.show.Format;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code -o} of every read. */
final class FormatOption {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "json|yaml",
      converter = Converters.ToFormat.class,
      description = "Print data for programs.")
  @Nullable Format format;
}
