package dev.slipway.promotion.notifier;

import static java.util.stream.Collectors.toSet;

import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Collects which resources of a Notifier's kinds and namespace have changed between its runs. */
final class NamespaceWatch {
  private final ResourceFeed feed;
  private final ResourceKey notifier;
  private final Set<String> kinds;
  private final Runnable wake;
  private final Runnable unsubscribe;
  private Set<ResourceKey> changed = new HashSet<>();

  NamespaceWatch(ResourceFeed feed, ResourceKey notifier, List<String> kinds, Runnable wake) {
    this.feed = feed;
    this.notifier = notifier;
    this.kinds =
        kinds.isEmpty()
            ? Kinds.WRITTEN_BY_USERS.stream().map(Kind::name).collect(toSet())
            : Set.copyOf(kinds);
    this.wake = wake;
    this.unsubscribe = feed.subscribe(this::changed);
  }

  List<ResourceKey> all() {
    return feed.keys().stream().filter(this::covers).toList();
  }

  synchronized Set<ResourceKey> takeChanged() {
    Set<ResourceKey> taken = changed;
    changed = new HashSet<>();
    return taken;
  }

  void close() {
    unsubscribe.run();
  }

  private void changed(ResourceKey key) {
    if (covers(key) && addFirst(key)) {
      wake.run();
    }
  }

  private synchronized boolean addFirst(ResourceKey key) {
    return changed.add(key) && changed.size() == 1;
  }

  /** A Notifier leaves itself out: it could tell of its own failure only once that is over. */
  private boolean covers(ResourceKey key) {
    return key.namespace().equals(notifier.namespace())
        && kinds.contains(key.kind())
        && !key.equals(notifier);
  }
}
