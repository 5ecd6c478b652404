package dev.slipway.gateway.read;

import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicTable;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.model.Desired;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.WatchEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one watcher has been told. It starts from the store and goes on from the tables, which may
 * lag behind it, so a watcher is never taken back to an older version.
 */
public final class WatchView {
  private final Scope scope;
  private final ResourceCache tables;
  private final Map<ResourceKey, Told> told = new HashMap<>();

  private record Told(Desired desired, Resource resource) {}

  public WatchView(Scope scope, ResourceCache tables) {
    this.scope = scope;
    this.tables = tables;
  }

  public WatchEvent existing(Desired stored) {
    return new WatchEvent(WatchEvent.Type.ADDED, tell(stored));
  }

  /** The events, if any, that bring the watcher up to date on a key. */
  public List<WatchEvent> changed(ResourceKey key) {
    Told last = told.get(key);
    Optional<TopicTable.Entry<ParsedDesired>> newer =
        tables
            .desired()
            .entry(key)
            .filter(entry -> last == null || entry.sequence() > Catalog.sequenceOf(last.desired()));
    Optional<Desired> now =
        (newer.isPresent()
                ? newer.map(TopicTable.Entry::value).map(ParsedDesired::desired)
                : Optional.ofNullable(last).map(Told::desired))
            .filter(scope::selects);

    List<WatchEvent> events = new ArrayList<>();
    boolean same =
        last != null
            && now.filter(
                    desired -> desired.metadata().uid().equals(last.desired().metadata().uid()))
                .isPresent();
    if (last != null && !same) {
      told.remove(key);
      events.add(new WatchEvent(WatchEvent.Type.DELETED, last.resource()));
    }
    now.map(this::tell)
        .filter(resource -> last == null || !resource.equals(last.resource()))
        .ifPresent(
            resource ->
                events.add(
                    new WatchEvent(
                        same ? WatchEvent.Type.MODIFIED : WatchEvent.Type.ADDED, resource)));
    return events;
  }

  private Resource tell(Desired desired) {
    Resource resource = Resource.of(desired, tables.statusOf(desired).orElse(null));
    told.put(desired.key(), new Told(desired, resource));
    return resource;
  }
}
