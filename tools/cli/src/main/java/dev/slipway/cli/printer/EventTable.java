package dev.slipway.cli.printer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.terminal.TextTable;
import dev.slipway.model.Json;
import dev.slipway.model.event.ResourceEvent;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Events as a table, newest last. */
public final class EventTable {
  private final TextTable table = new TextTable();
  private final boolean withNamespaces;
  private final boolean withResources;
  private boolean titled;

  public EventTable(boolean withNamespaces, boolean withResources) {
    this.withNamespaces = withNamespaces;
    this.withResources = withResources;
  }

  /** The gateway lists them newest first, by when it stored them. */
  public static List<JsonNode> oldestFirst(List<JsonNode> listed) {
    return listed.stream()
        .sorted(
            Comparator.comparing((JsonNode event) -> Instant.parse(event.path("time").asText()))
                .thenComparingLong(event -> event.path("sequence").asLong()))
        .toList();
  }

  /** The titles come before the first event only. */
  public List<String> lines(List<JsonNode> events) {
    List<List<String>> rows = new ArrayList<>();
    if (!titled && !events.isEmpty()) {
      titled = true;
      rows.add(row("TIME", "NAMESPACE", "RESOURCE", "TYPE", "REASON", "MESSAGE"));
    }
    for (JsonNode json : events) {
      ResourceEvent event = Json.read(json, ResourceEvent.class);
      rows.add(
          row(
              event.time().truncatedTo(ChronoUnit.SECONDS).toString(),
              event.namespace(),
              event.kind().toLowerCase(Locale.ROOT) + "/" + event.name(),
              json.path("type").asText(),
              event.reason(),
              event.message()));
    }
    return table.lines(rows);
  }

  private List<String> row(String time, String namespace, String resource, String... rest) {
    List<String> row = new ArrayList<>(List.of(time));
    if (withNamespaces) {
      row.add(namespace);
    }
    if (withResources) {
      row.add(resource);
    }
    row.addAll(List.of(rest));
    return row;
  }
}
