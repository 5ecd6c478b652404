package dev.slipway.cli.command.offline;

import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.BaseCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.printer.FieldExplanation;
import dev.slipway.model.Kind;
import dev.slipway.model.admission.Suggestions;
import dev.slipway.model.kinds.KindAliases;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description = "Describe a kind, or one of its fields. It needs no server.",
    footer =
        "%nExamples:%n  slipway explain cluster.spec%n  slipway explain machinepool.updatePolicy.maxSurge%n  slipway explain application --recursive")
public final class ExplainCommand extends BaseCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "KIND[.FIELD]",
      completionCandidates = ArgumentConverters.KindNames.class,
      description =
          "A kind, and a path of fields; \"spec.\" may be left out. Without it, the kinds are listed.")
  private @Nullable String path;

  @Option(
      names = "--recursive",
      description = "List the fields at every depth, without descriptions.")
  private boolean recursive;

  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {

    if (path == null) {
      if (output.format() != null || recursive) {
        throw new UsageFailure("-o and --recursive need a kind");
      }
      shell.out().lines(FieldExplanation.ofKinds());
      return DONE;
    }
    FieldExplanation found = find(List.of(path.split("\\.", -1)));
    output.print(shell, found.schema(), () -> found.lines(recursive));
    return DONE;
  }

  private static FieldExplanation find(List<String> words) {
    String typed = words.get(0);
    Kind<?, ?> kind =
        KindAliases.find(typed)
            .orElseThrow(
                () -> new UsageFailure("\"" + typed + "\": " + Suggestions.unknownKind(typed)));
    FieldExplanation found = FieldExplanation.of(kind);
    if (words.size() > 1 && !found.fields().contains(words.get(1))) {
      found = found.field("spec").orElseThrow();
    }
    for (String word : words.subList(1, words.size())) {
      FieldExplanation holder = found;
      found = holder.field(word).orElseThrow(() -> unknownField(holder, word));
    }
    return found;
  }

  private static UsageFailure unknownField(FieldExplanation holder, String name) {
    return new UsageFailure(
        "%s has no field \"%s\"; %s"
            .formatted(holder.path(), name, Suggestions.nearest(name, holder.fields())));
  }
}
