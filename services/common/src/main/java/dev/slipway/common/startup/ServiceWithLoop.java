package dev.slipway.common.startup;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.service.Service;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ResourceCache;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A service that has controllers beside work of its own. They share its schema and its relay. */
record ServiceWithLoop(Service own, Service loop) implements Service {
  @Override
  public String name() {
    return own.name();
  }

  @Override
  public Set<String> follows() {
    return Stream.concat(own.follows().stream(), loop.follows().stream()).collect(toSet());
  }

  @Override
  public Set<String> awaits() {
    return Stream.concat(own.awaits().stream(), loop.awaits().stream()).collect(toSet());
  }

  @Override
  public boolean hasPublished(ResourceCache cache) {
    return own.hasPublished(cache) || loop.hasPublished(cache);
  }

  @Override
  public long lastPublished(ResourceCache cache) {
    return Math.max(own.lastPublished(cache), loop.lastPublished(cache));
  }

  @Override
  public void start(Store store) {
    own.start(store);
    loop.start(store);
  }

  /** Its own work needs no shard, so it is ready while the consumer group still settles. */
  @Override
  public Optional<String> trouble() {
    return own.trouble();
  }

  @Override
  public void close() {
    loop.close();
    own.close();
  }
}
