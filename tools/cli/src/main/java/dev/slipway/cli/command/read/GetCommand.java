package dev.slipway.cli.command.read;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.ResourceArgument;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.cli.printer.ResourceColumns;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = {
      "List resources, and what those that are not Ready wait for.",
      "With -o, a list is printed under `items`. With -o and --watch, each event has a `type` (ADDED, MODIFIED or DELETED) and an `object`.",
      "Until a service has seen the newest generation, tables show the phase as Pending or Deleting."
    },
    footer = "%nExamples:%n  slipway get machines --watch%n  slipway get cluster edge -o yaml")
public final class GetCommand extends ClientCommand {
  @Parameters(
      index = "0",
      paramLabel = "KIND",
      completionCandidates = ArgumentConverters.KindNames.class,
      converter = ArgumentConverters.ToKind.class,
      description = ResourceArgument.KIND_HELP + " One of: ${COMPLETION-CANDIDATES}.")
  private @Nullable Kind<?, ?> givenKind;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "NAME",
      converter = ArgumentConverters.ToName.class,
      description = "Only this resource.")
  private @Nullable String name;

  @Option(
      names = {"-l", "--selector"},
      paramLabel = "SELECTOR",
      converter = ArgumentConverters.ToSelector.class,
      description =
          "Only those with these labels: a=b, a!=b, a, !a, a in (b,c), a notin (b), joined by commas.")
  private @Nullable String selector;

  @Option(
      names = {"-w", "--watch"},
      description = "Go on to print each change, until Ctrl-C.")
  private boolean watch;

  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() throws InterruptedException {
    Kind<?, ?> kind = requireNonNull(givenKind);
    ApiPath route = route(kind);
    GatewayClient gateway = gateway();
    ResourceColumns columns = new ResourceColumns(kind);
    String none =
        "No %s%s in namespace %s%s."
            .formatted(
                kind.name(),
                name == null ? "" : " " + name,
                namespace,
                selector == null ? "" : " matches " + selector);
    if (watch) {
      new WatchPrinter(shell, columns, output.format(), none).follow(gateway, route);
      return DONE;
    }
    List<JsonNode> found = name == null ? gateway.list(route) : List.of(gateway.get(route));
    Instant now = Instant.now();
    OutputFormat format = output.format();
    if (name != null && format != null) {
      shell.out().document(format.write(found.get(0)));
    } else {
      output.printList(
          shell,
          found,
          columns.titles(),
          json -> columns.row(Json.read(json, Resource.class), now),
          none);
    }
    return DONE;
  }

  private ApiPath route(Kind<?, ?> kind) {
    ApiPath list = ApiPath.of(kind, namespace);
    if (selector == null) {
      return name == null ? list : list.at(name);
    }
    if (name != null) {
      throw new UsageFailure("give a name or -l, not both");
    }
    return list.with("labelSelector", selector);
  }
}
