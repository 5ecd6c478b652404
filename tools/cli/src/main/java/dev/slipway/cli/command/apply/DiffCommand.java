package dev.slipway.cli.command.apply;

import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.OptionalResource;
import dev.slipway.cli.command.ResourceArgument;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.printer.DiffPrinter;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.preview.Diff;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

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

  @Mixin private OptionalResource resource = new OptionalResource();

  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {
    Diff diff = fetch();
    boolean differs = diff.items().stream().anyMatch(Diff.Item::differs);
    OutputFormat format = output.format();
    if (format != null) {
      format.print(shell.out(), Json.tree(diff));
    } else if (differs) {
      shell.out().lines(DiffPrinter.lines(diff, namespace));
    } else {
      shell.err().line("Nothing would change");
    }
    return differs ? FAILED : DONE;
  }

  private Diff fetch() {
    ResourceArgument given = resource.given().orElse(null);
    if (sources.isEmpty() && given != null) {
      ResourceKey key = given.key(namespace);
      return gateway().diff(ApiPath.listing(key).at(key.name()).at("diff"));
    }
    if (sources.isEmpty() || given != null) {
      throw new UsageFailure("give either -f FILE or KIND NAME");
    }
    ValidatedSpecs input = new ValidatedSpecs(shell, sources, namespace, "nothing was compared");
    return input.send(json -> gateway().diff(ApiPath.diff().with("namespace", namespace), json));
  }
}
