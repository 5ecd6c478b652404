package dev.slipway.cli.gateway;

import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.WatchEvent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The last known state of one watch, across reconnects. Each connection starts by listing all that
 * exists. The cache drops what has not changed, and reports as deleted what the list lacks.
 */
final class WatchStateCache {
  private final ApiPath route;
  private final Map<ResourceKey, Resource> known = new LinkedHashMap<>();
  private final Set<ResourceKey> unconfirmed = new HashSet<>();

  WatchStateCache(ApiPath route) {
    this.route = route;
  }

  void reconnecting() {
    unconfirmed.addAll(known.keySet());
  }

  List<WatchUpdate> take(WatchEvent event) {
    Resource resource = event.object();
    if (resource == null) {
      return event.type() == WatchEvent.Type.SYNCED ? synced() : List.of();
    }
    ResourceKey key = resource.key();
    unconfirmed.remove(key);
    if (event.type() == WatchEvent.Type.DELETED) {
      known.remove(key);
      return List.of(new WatchUpdate.Changed(WatchEvent.Type.DELETED, resource));
    }
    Resource before = known.put(key, resource);
    WatchUpdate added = new WatchUpdate.Changed(WatchEvent.Type.ADDED, resource);
    if (before == null) {
      return List.of(added);
    }
    if (!before.metadata().uid().equals(resource.metadata().uid())) {
      return List.of(new WatchUpdate.Changed(WatchEvent.Type.DELETED, before), added);
    }
    return before.equals(resource)
        ? List.of()
        : List.of(new WatchUpdate.Changed(WatchEvent.Type.MODIFIED, resource));
  }

  private List<WatchUpdate> synced() {
    List<WatchUpdate> updates = new ArrayList<>();
    known.forEach(
        (key, resource) -> {
          if (unconfirmed.contains(key)) {
            updates.add(new WatchUpdate.Changed(WatchEvent.Type.DELETED, resource));
          }
        });
    known.keySet().removeAll(unconfirmed);
    unconfirmed.clear();
    updates.add(new WatchUpdate.Synced(route));
    return updates;
  }
}
