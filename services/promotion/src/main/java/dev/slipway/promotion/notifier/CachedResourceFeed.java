package dev.slipway.promotion.notifier;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;

/** The resources that this process follows on the topics. */
record CachedResourceFeed(ResourceCache cache) implements ResourceFeed {
  @Override
  public Collection<ResourceKey> keys() {
    return cache.desired().keys();
  }

  @Override
  public Optional<Resource> find(ResourceKey key) {
    return cache.desired().get(key).map(parsed -> cache.withStatus(parsed.desired()));
  }

  @Override
  public boolean deleted(ResourceKey key) {
    return cache.desired().deleted(key);
  }

  @Override
  public Runnable subscribe(Consumer<ResourceKey> listener) {
    return cache.subscribe(change -> listener.accept(change.key()));
  }
}
