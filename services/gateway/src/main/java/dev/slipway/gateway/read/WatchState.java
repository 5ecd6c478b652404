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

  private record Sent(Desired desired, Resource resource) {
    String uid() {
      return desired.metadata().uid();
    }
  }

  public WatchState(ReadScope scope, ResourceCache cache) {
    this.scope = scope;
    this.cache = cache;
  }

  /** Empty if the resource is not in the state that the watch asks for. */
  public Optional<WatchEvent> existing(Desired stored) {
    return Optional.of(withStatus(stored))
        .filter(this::selected)
        .map(now -> send(WatchEvent.Type.ADDED, now));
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
    Sent now =
        (newer.isPresent()
                ? newer.map(TopicTable.Entry::value).map(ParsedDesired::desired)
                : Optional.ofNullable(last).map(Sent::desired))
            .filter(scope::selects)
            .map(this::withStatus)
            .orElse(null);
    List<WatchEvent> events = new ArrayList<>();
    if (last != null && now != null && last.uid().equals(now.uid())) {
      if (!selected(now)) {
        // It has recovered. It leaves with its new status, so the watcher can tell that it exists.
        sent.remove(key);
        events.add(new WatchEvent(WatchEvent.Type.DELETED, now.resource()));
      } else if (!now.resource().equals(last.resource())) {
        events.add(send(WatchEvent.Type.MODIFIED, now));
      }
      return events;
    }
    if (last != null) {
      sent.remove(key);
      events.add(new WatchEvent(WatchEvent.Type.DELETED, last.resource()));
    }
    if (now != null && selected(now)) {
      events.add(send(WatchEvent.Type.ADDED, now));
    }
    return events;
  }

  private Sent withStatus(Desired desired) {
    return new Sent(desired, cache.withStatus(desired));
  }

  private boolean selected(Sent now) {
    return scope.selectsStateOf(now.resource());
  }

  private WatchEvent send(WatchEvent.Type type, Sent now) {
    sent.put(now.desired().key(), now);
    return new WatchEvent(type, now.resource());
  }
}
