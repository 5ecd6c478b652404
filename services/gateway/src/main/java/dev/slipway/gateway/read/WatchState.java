package dev.slipway.gateway.read;

import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicTable;
import dev.slipway.gateway.specs.SpecCatalog;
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
 * What one watcher has been sent. It starts from the database and continues from the cache. The
 * cache may lag, so versions older than the last one sent are skipped.
 */
public final class WatchState {
  private final ReadScope scope;
  private final ResourceCache cache;
  private final Map<ResourceKey, Sent> sent = new HashMap<>();

  private record Sent(Desired desired, Resource resource) {}

  public WatchState(ReadScope scope, ResourceCache cache) {
    this.scope = scope;
    this.cache = cache;
  }

  public WatchEvent existing(Desired stored) {
    return new WatchEvent(WatchEvent.Type.ADDED, recordSent(stored));
  }

  /** The events, if any, that bring the watcher up to date on a key. */
  public List<WatchEvent> changed(ResourceKey key) {
    Sent last = sent.get(key);
    Optional<TopicTable.Entry<ParsedDesired>> newer =
        cache
            .desired()
            .entry(key)
            .filter(
                entry -> last == null || entry.sequence() > SpecCatalog.sequenceOf(last.desired()));
    Optional<Desired> now =
        (newer.isPresent()
                ? newer.map(TopicTable.Entry::value).map(ParsedDesired::desired)
                : Optional.ofNullable(last).map(Sent::desired))
            .filter(scope::selects);

    List<WatchEvent> events = new ArrayList<>();
    boolean same =
        last != null
            && now.filter(
                    desired -> desired.metadata().uid().equals(last.desired().metadata().uid()))
                .isPresent();
    if (last != null && !same) {
      sent.remove(key);
      events.add(new WatchEvent(WatchEvent.Type.DELETED, last.resource()));
    }
    now.map(this::recordSent)
        .filter(resource -> last == null || !resource.equals(last.resource()))
        .ifPresent(
            resource ->
                events.add(
                    new WatchEvent(
                        same ? WatchEvent.Type.MODIFIED : WatchEvent.Type.ADDED, resource)));
    return events;
  }

  private Resource recordSent(Desired desired) {
    Resource resource = cache.withStatus(desired);
    sent.put(desired.key(), new Sent(desired, resource));
    return resource;
  }
}
