package dev.slipway.cli.progress;

import static java.util.stream.Collectors.groupingBy;

import dev.slipway.cli.gateway.Route;
import dev.slipway.cli.gateway.Signal;
import dev.slipway.cli.show.Obstacle;
import dev.slipway.cli.show.Words;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.event.WatchEvent;
import dev.slipway.model.kinds.Kinds;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The state of one wait: it takes the watches' signals, and says how each resource stands. */
final class Board {
  private static final Standing UNHEARD =
      new Standing.Waiting(new Obstacle("Waiting for the gateway to tell of it", null, null));

  private static final class Entry {
    final Awaited awaited;
    Row row;

    Entry(Awaited awaited, String usualNamespace) {
      this.awaited = awaited;
      this.row = new Row(Words.name(awaited.key(), usualNamespace), "", UNHEARD, Duration.ZERO);
    }

    void see(Resource resource, Duration elapsed) {
      set(Words.phase(resource), awaited.goal().judge(resource, row.standing()), elapsed);
    }

    void gone(Duration elapsed) {
      set(Status.DELETED, awaited.goal().gone(), elapsed);
    }

    private void set(String phase, Standing standing, Duration elapsed) {
      boolean same = phase.equals(row.phase()) && standing.equals(row.standing());
      if (!same && !row.failed()) {
        row = new Row(row.name(), phase, standing, elapsed);
      }
    }
  }

  private final Map<ResourceKey, Entry> entries = new LinkedHashMap<>();
  private final Map<Route, List<Entry>> byRoute = new HashMap<>();
  private final Map<Route, String> outages = new HashMap<>();

  Board(List<Awaited> resources, String usualNamespace) {
    resources.forEach(awaited -> entries.put(awaited.key(), new Entry(awaited, usualNamespace)));
    // One stream for each kind and namespace, however many resources there are.
    entries.values().stream()
        .collect(groupingBy(entry -> listOf(entry.awaited.key())))
        .forEach(
            (list, group) ->
                byRoute.put(
                    group.size() == 1 ? list.at(group.get(0).awaited.key().name()) : list, group));
  }

  Set<Route> routes() {
    return byRoute.keySet();
  }

  List<Row> rows() {
    return entries.values().stream().map(entry -> entry.row).toList();
  }

  /** Why the gateway is not being heard, if it is not. */
  Optional<String> outage() {
    return outages.values().stream().findFirst();
  }

  boolean settled() {
    return entries.values().stream().allMatch(entry -> entry.row.reached())
        || entries.values().stream().anyMatch(entry -> entry.row.failed());
  }

  /** Returns the rows that the signal concerns. */
  List<Row> take(Signal signal, Duration elapsed) {
    if (signal instanceof Signal.Changed changed) {
      return changed(changed, elapsed).stream().toList();
    }
    if (signal instanceof Signal.Lost lost) {
      outages.put(lost.route(), lost.why());
      return List.of();
    }
    Route route = ((Signal.Synced) signal).route();
    outages.remove(route);
    List<Entry> missing =
        byRoute.getOrDefault(route, List.of()).stream()
            .filter(entry -> entry.row.standing().equals(UNHEARD))
            .toList();
    missing.forEach(entry -> entry.gone(elapsed));
    return missing.stream().map(entry -> entry.row).toList();
  }

  private Optional<Row> changed(Signal.Changed change, Duration elapsed) {
    Resource resource = change.resource();
    Entry entry = entries.get(resource.key());
    if (entry == null) {
      return Optional.empty();
    }
    if (change.type() == WatchEvent.Type.DELETED
        || !resource.metadata().uid().equals(entry.awaited.uid())) {
      entry.gone(elapsed);
    } else {
      entry.see(resource, elapsed);
    }
    return Optional.of(entry.row);
  }

  private static Route listOf(ResourceKey key) {
    return Route.of(Kinds.named(key.kind()).orElseThrow(), key.namespace());
  }
}
