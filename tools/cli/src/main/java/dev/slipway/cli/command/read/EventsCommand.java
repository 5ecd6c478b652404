package dev.slipway.cli.command.read;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.AllNamespacesOption;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.OptionalResource;
import dev.slipway.cli.command.ResourceArgument;
import dev.slipway.cli.failure.UsageFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.gateway.GatewayUnavailable;
import dev.slipway.cli.printer.EventTable;
import dev.slipway.cli.printer.OutputFormat;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "events",
    description = {
      "List changes of readiness, holds, verdicts and heals, newest last.",
      "The type is Ready, Waiting, Failed, Held, Suspended, Verdict, Heal or Deleted. Events outlive their resource."
    },
    footer = "%nExamples:%n  slipway events application shop%n  slipway events -A --watch")
public final class EventsCommand extends ClientCommand {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  @Mixin private OptionalResource resource = new OptionalResource();
  @Mixin private AllNamespacesOption everywhere = new AllNamespacesOption();

  @Option(
      names = {"-w", "--watch"},
      description = "Go on to print each new event, until Ctrl-C.")
  private boolean watch;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many of the newest. Default: 200.")
  private int limit = 200;

  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() throws InterruptedException {
    if (limit < 1 || limit == Integer.MAX_VALUE) {
      throw new UsageFailure("--limit must be from 1 to " + (Integer.MAX_VALUE - 1));
    }
    ResourceArgument given = resource.given().orElse(null);
    ApiPath route = route(everywhere.orElse(namespace), given);
    GatewayClient gateway = gateway();
    List<JsonNode> listed = gateway.first(limit + 1, route);
    List<JsonNode> events = EventTable.oldestFirst(listed.stream().limit(limit).toList());
    if (listed.size() > limit) {
      shell.err().line("There are older events; raise --limit to see them.");
    }
    OutputFormat format = output.format();
    if (events.isEmpty() && format == null) {
      shell
          .err()
          .line(
              "No %s in %s.%s"
                  .formatted(
                      given == null ? "event" : "such event",
                      everywhere.describe(namespace),
                      watch ? " Watching." : ""));
    }
    EventTable table = new EventTable(everywhere.given(), true);
    if (format != null && !watch) {
      format.printList(shell.out(), events);
    } else {
      print(events, table);
    }
    if (watch) {
      follow(gateway, route, newestSequence(listed, 0), table);
    }
    return DONE;
  }

  private static ApiPath route(@Nullable String namespace, @Nullable ResourceArgument about) {
    ApiPath route = ApiPath.collection("events", namespace);
    if (about == null) {
      return route;
    }
    String name = about.name();
    ApiPath ofKind = route.with("kind", about.kind().name());
    return name == null ? ofKind : ofKind.with("name", name);
  }

  /** Asks for what came after the last event, so an outage loses none and repeats none. */
  private void follow(GatewayClient gateway, ApiPath route, long newest, EventTable table)
      throws InterruptedException {
    long seen = newest;
    boolean lost = false;
    while (true) {
      Thread.sleep(POLL_INTERVAL.toMillis());
      try {
        List<JsonNode> listed = gateway.list(seen == 0 ? route : route.with("after", seen));
        if (lost) {
          shell.err().line("Reconnected.");
        }
        lost = false;
        seen = newestSequence(listed, seen);
        print(EventTable.oldestFirst(listed), table);
      } catch (GatewayUnavailable e) {
        if (!lost) {
          shell.err().line("Lost the gateway; reconnecting.");
        }
        lost = true;
      }
    }
  }

  private static long newestSequence(List<JsonNode> listed, long otherwise) {
    return listed.isEmpty() ? otherwise : listed.get(0).path("sequence").asLong();
  }

  private void print(List<JsonNode> events, EventTable table) {
    OutputFormat format = output.format();
    if (format == null) {
      shell.out().lines(table.lines(events));
    } else {
      events.forEach(event -> format.printNext(shell.out(), event));
    }
  }
}
