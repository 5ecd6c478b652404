package dev.slipway.cli.command.offline;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.BaseCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.model.Kind;
import dev.slipway.model.schema.Schemas;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "schema",
    description = "Print a JSON Schema with which editors check and complete specs.",
    footer = "%nExamples:%n  slipway schema > slipway.schema.json%n  slipway schema application")
public final class SchemaCommand extends BaseCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "KIND",
      completionCandidates = ArgumentConverters.KindNames.class,
      converter = ArgumentConverters.ToKind.class,
      description = "Only for this kind.")
  private @Nullable Kind<?, ?> kind;

  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {
    if (kind != null && kind.author() != Kind.Author.USER) {
      throw new UsageFailure(
          "only Slipway writes a " + kind.name() + "; `slipway explain` describes it");
    }
    JsonNode schema = kind == null ? Schemas.forEditors() : Schemas.forEditors(kind);
    requireNonNullElse(output.format(), OutputFormat.JSON).print(shell.out(), schema);
    return DONE;
  }
}
