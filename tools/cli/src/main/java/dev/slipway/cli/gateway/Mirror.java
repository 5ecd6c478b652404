package dev.slipway.cli.gateway;

import dev.slipway.model.Resource;
import dev.slipway.model.event.WatchEvent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Joins the connections of one watch into a single account. Each connection starts by sending all
 * that exists; the mirror keeps only the news, and makes up for the deletions that fell in between.
 */
final class Mirror {
  private final Route route;
  private final Map<String, Resource> known = new LinkedHashMap<>();
  private final Set<String> unconfirmed = new HashSet<>();

  Mirror(Route route) {
    this.route = route;
  }

  void reconnecting() {
    unconfirmed.addAll(known.keySet());
  }

  List<Signal> take(WatchEvent event) {
    Resource resource = event.object();
    if (resource == null) {
      return event.type() == WatchEvent.Type.SYNCED ? synced() : List.of();
    }
    String name = resource.metadata().name();
    unconfirmed.remove(name);
    if (event.type() == WatchEvent.Type.DELETED) {
      known.remove(name);
      return List.of(new Signal.Changed(WatchEvent.Type.DELETED, resource));
    }
    Resource before = known.put(name, resource);
    Signal added = new Signal.Changed(WatchEvent.Type.ADDED, resource);
    if (before == null) {
      return List.of(added);
    }
    if (!before.metadata().uid().equals(resource.metadata().uid())) {
      return List.of(new Signal.Changed(WatchEvent.Type.DELETED, before), added);
    }
    return before.equals(resource)
        ? List.of()
        : List.of(new Signal.Changed(WatchEvent.Type.MODIFIED, resource));
  }

  private List<Signal> synced() {
    List<Signal> signals = new ArrayList<>();
    known.forEach(
        (name, resource) -> {
          if (unconfirmed.contains(name)) {
            signals.add(new Signal.Changed(WatchEvent.Type.DELETED, resource));
          }
        });
    known.keySet().removeAll(unconfirmed);
    unconfirmed.clear();
    signals.add(new Signal.Synced(route));
    return signals;
  }
}
