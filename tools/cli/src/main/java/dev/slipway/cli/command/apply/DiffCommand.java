package dev.slipway.cli.command.apply;

import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.printer.DiffPrinter;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.preview.Diff;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "diff",
    description = {
      "Show what would change, and which machines it would reboot or wipe.",
      "Exit 0: nothing would. 1: something would, or it could not be told.",
      "Each item is marked create, update, reboot, upgrade, replace, delete, wipe, held or fail. Secret values are masked, and nothing is stored."
    },
    footer = "%nExamples:%n  slipway diff -f cluster.yaml%n  slipway diff application shop")
public final class DiffCommand extends ClientCommand {
  @Option(
      names = {"-f", "--filename"},
      paramLabel = "FILE|DIR|-",
      description = "Specs to compare with what runs. May be repeated.")
  private List<String> sources = new ArrayList<>();

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "KIND",
      completionCandidates = ArgumentConverters.KindNames.class,
      converter = ArgumentConverters.ToKind.class,
      description = ResourceCommand.KIND_HELP)
  private @Nullable Kind<?, ?> kind;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "NAME",
      converter = ArgumentConverters.ToName.class,
      description = "A resource to compare with what runs.")
  private @Nullable String name;

  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {
    Diff diff = fetch();
    boolean differs = diff.items().stream().anyMatch(Diff.Item::differs);
    OutputFormat format = output.format();
    if (format != null) {
      shell.out().document(format.write(Json.tree(diff)));
    } else if (differs) {
      shell.out().lines(DiffPrinter.lines(diff, namespace));
    } else {
      shell.err().line("Nothing would change");
    }
    return differs ? FAILED : DONE;
  }

  private Diff fetch() {
    if (sources.isEmpty() && kind != null && name != null) {
      return gateway().diff(ApiPath.of(kind, namespace).at(name).at("diff"));
    }
    if (sources.isEmpty() || kind != null) {
      throw new UsageFailure("give either -f FILE or KIND NAME");
    }
    ValidatedSpecs input = new ValidatedSpecs(shell, sources, namespace, "nothing was compared");
    return input.send(json -> gateway().diff(ApiPath.diff().with("namespace", namespace), json));
  }
}
