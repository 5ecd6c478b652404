package dev.slipway.cli.command.read;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.AllNamespacesOption;
import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.ResourceArgument;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.gateway.RequestRefused;
import dev.slipway.cli.printer.ListFormat;
import dev.slipway.cli.printer.ResourceColumns;
import dev.slipway.cli.printer.ResourceTables;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    customSynopsis = {
      "slipway get KIND[,KIND...] [NAME...] [OPTIONS]",
      "   or: slipway get KIND/NAME... [OPTIONS]",
      "   or: slipway get all [OPTIONS]"
    },
    description = {
      "List resources, and what those that are not Ready wait for.",
      "As data, a list is printed under `items`. In JSON or YAML with --watch, each event has a `type` (ADDED, MODIFIED or DELETED) and an `object`.",
      "Until a service has seen the newest generation, tables show the phase as Pending or Deleting."
    },
    footer =
        "%nExamples:%n  slipway get machines --watch"
            + "%n  slipway get -A --not-ready"
            + "%n  slipway get cluster/edge app/shop -o yaml"
            + "%n  slipway get apps -o 'jsonpath={.items[*].status.revision}'")
public final class GetCommand extends ClientCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = ResourceArgument.LABEL,
      completionCandidates = ArgumentConverters.KindNames.class,
      description =
          ResourceArgument.KIND_HELP
              + " Join several by commas, or give all, which is the default with --not-ready. One of: ${COMPLETION-CANDIDATES}.")
  private @Nullable String kinds;

  @Parameters(index = "1..*", paramLabel = "NAME", description = "Only these resources.")
  private List<String> names = new ArrayList<>();

  @Mixin private AllNamespacesOption everywhere = new AllNamespacesOption();

  @Option(
      names = {"-l", "--selector"},
      paramLabel = "SELECTOR",
      converter = ArgumentConverters.ToSelector.class,
      description =
          "Only those with these labels: a=b, a!=b, a, !a, a in (b,c), a notin (b), joined by commas.")
  private @Nullable String selector;

  @Option(
      names = "--not-ready",
      description = "Only what needs attention: not Ready, held or suspended.")
  private boolean notReady;

  @Option(
      names = {"-w", "--watch"},
      description = "Go on to print each change, until Ctrl-C.")
  private boolean watch;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      converter = ArgumentConverters.ToListFormat.class,
      description =
          "wide for more columns, name for KIND/NAME alone, or data: json, yaml or jsonpath=TEMPLATE.")
  private ListFormat format = new ListFormat.Table(false);

  @Override
  protected int run() throws InterruptedException {
    List<ResourceArgument> wanted = wanted();
    boolean byName = wanted.get(0).name() != null;
    if (byName && (selector != null || notReady || everywhere.given())) {
      throw new UsageFailure(
          "a name goes with none of -l, --not-ready and -A; list the kind, or give its namespace with -n");
    }
    List<ApiPath> routes = wanted.stream().map(this::route).toList();
    List<Kind<?, ?>> distinct =
        wanted.stream().<Kind<?, ?>>map(ResourceArgument::kind).distinct().toList();
    ResourceTables tables =
        new ResourceTables(
            new ResourceColumns.Layout(
                format.equals(new ListFormat.Table(true)),
                everywhere.given(),
                distinct.size() > 1));
    String none = noneMessage(wanted, distinct);
    GatewayClient gateway = gateway();
    if (watch) {
      new WatchPrinter(shell, format, tables, notReady, none).follow(gateway, routes);
      return DONE;
    }
    if (byName) {
      return printNamed(gateway, routes, tables);
    }
    List<JsonNode> found = routes.stream().flatMap(route -> gateway.list(route).stream()).toList();
    print(found, tables);
    if (found.isEmpty() && format instanceof ListFormat.Table) {
      shell.err().line(none);
    }
    return DONE;
  }

  private List<ResourceArgument> wanted() {
    if (kinds == null && !notReady) {
      throw new UsageFailure(
          "give a kind, such as machines, or all; `slipway explain` lists the kinds");
    }
    return GetArguments.parse(
        Stream.concat(Stream.of(requireNonNullElse(kinds, "all")), names.stream()).toList());
  }

  /** As with kubectl, one that is missing fails the command, and the others are still printed. */
  private int printNamed(GatewayClient gateway, List<ApiPath> routes, ResourceTables tables) {
    if (routes.size() == 1 && format instanceof ListFormat.Data data) {
      data.format().print(shell.out(), gateway.get(routes.get(0)));
      return DONE;
    }
    List<JsonNode> found = new ArrayList<>();
    Set<String> refusals = new LinkedHashSet<>();
    for (ApiPath route : routes) {
      try {
        found.add(gateway.get(route));
      } catch (RequestRefused e) {
        refusals.add(String.valueOf(e.getMessage()));
      }
    }
    print(found, tables);
    refusals.forEach(this::fail);
    return refusals.isEmpty() ? DONE : FAILED;
  }

  private void print(List<JsonNode> found, ResourceTables tables) {
    if (format instanceof ListFormat.Data data) {
      data.format().printList(shell.out(), found);
      return;
    }
    List<Resource> resources = found.stream().map(json -> Json.read(json, Resource.class)).toList();
    if (format instanceof ListFormat.Names) {
      shell.out().lines(resources.stream().map(ListFormat.Names::of).toList());
    } else {
      Instant now = Instant.now();
      resources.forEach(resource -> tables.add(resource, now));
      shell.out().lines(tables.takeLines());
    }
  }

  private ApiPath route(ResourceArgument wanted) {
    ApiPath list = ApiPath.collection(wanted.kind().plural(), everywhere.orElse(namespace));
    String name = wanted.name();
    if (name != null) {
      return list.at(name);
    }
    ApiPath selected = selector == null ? list : list.with("labelSelector", selector);
    return notReady ? selected.with("notReady", true) : selected;
  }

  private String noneMessage(List<ResourceArgument> wanted, List<Kind<?, ?>> distinct) {
    String name = wanted.size() == 1 ? wanted.get(0).name() : null;
    return "No %s%s in %s%s%s."
        .formatted(
            distinct.size() == 1 ? distinct.get(0).name() : "resource",
            name == null ? "" : " " + name,
            everywhere.describe(namespace),
            selector == null ? "" : (notReady ? " that" : "") + " matches " + selector,
            notReady ? " needs attention" : "");
  }
}
