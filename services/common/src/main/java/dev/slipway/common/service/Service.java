package dev.slipway.common.service;

import dev.slipway.common.store.Store;
import dev.slipway.common.table.ResourceCache;
import java.util.Optional;
import java.util.Set;

/** What the chassis starts. The gateway is one; each group of controllers is another. */
public interface Service extends AutoCloseable {
  /** Names its schema, its consumer group and the source of its events. */
  String name();

  /** The kinds that the cache must hold for it. */
  Set<String> follows();

  /** The kinds that it must hold without the details of their statuses, or with them. */
  default Set<String> awaits() {
    return Set.of();
  }

  /** Whether the topics hold records that this service wrote. */
  boolean hasPublished(ResourceCache cache);

  /** The highest sequence among those records, or 0. */
  long lastPublished(ResourceCache cache);

  /** Called once, when the schema is migrated and the cache has caught up. */
  void start(Store store);

  /** What keeps a started service from working, if anything. */
  Optional<String> trouble();

  @Override
  void close();
}
