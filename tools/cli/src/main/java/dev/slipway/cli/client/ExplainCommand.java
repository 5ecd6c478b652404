package dev.slipway.cli.client;

import dev.slipway.cli.show.Explanation;
import dev.slipway.cli.show.Format;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.model.admission.Suggestions;
import dev.slipway.model.kinds.Kinds;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code slipway explain}. */
@Command(
    name = "explain",
    description = "Describe a kind, or one of its fields. It needs no server.",
    footer =
        "%nExamples:%n  slipway explain cluster.spec%n  slipway explain machinepool.updatePolicy.maxSurge%n  slipway explain application --recursive")
public final class ExplainCommand extends OfflineCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "KIND[.FIELD]",
      completionCandidates = Converters.KindNames.class,
      description =
          "A kind, and a path of fields; \"spec.\" may be left out. Without it, the kinds are listed.")
  private @Nullable String path;

  @Option(
      names = "--recursive",
      description = "List the fields at every depth, without descriptions.")
  private boolean recursive;

  @Mixin private FormatOption output = new FormatOption();

  public ExplainCommand() {
    this(Shell.ofThisProcess());
  }

  ExplainCommand(Shell shell) {
    super(shell);
  }

  @Override
  int run() {
    Format format = output.format;
    if (path == null) {
      if (format != null || recursive) {
        throw new Misuse("-o and --recursive need a kind");
      }
      shell.out().lines(Explanation.ofKinds());
      return DONE;
    }
    Explanation found = find(List.of(path.split("\\.", -1)));
    if (format != null) {
      shell.out().document(format.write(found.schema()));
    } else {
      shell.out().lines(found.lines(recursive));
    }
    return DONE;
  }

  private static Explanation find(List<String> words) {
    String kind = words.get(0);
    Explanation found =
        Explanation.of(
            Kinds.typed(kind)
                .orElseThrow(
                    () -> new Misuse("\"" + kind + "\": " + Suggestions.unknownKind(kind))));
    if (words.size() > 1 && !found.fields().contains(words.get(1))) {
      found = found.field("spec").orElseThrow();
    }
    for (String word : words.subList(1, words.size())) {
      Explanation holder = found;
      found =
          holder
              .field(word)
              .orElseThrow(
                  () ->
                      new Misuse(
                          holder.path()
                              + " has no field \""
                              + word
                              + "\"; "
                              + Suggestions.nearest(word, holder.fields())));
    }
    return found;
  }
}
