package dev.slipway.promotion.notifier;

import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Every resource, and which one has changed. A run's own reads say only that something has, so a
 * Notifier would have to read its whole namespace each time.
 */
interface ResourceFeed {
  Collection<ResourceKey> keys();

  Optional<Resource> find(ResourceKey key);

  /** Whether it is known to be gone. A topic that has lost records only lacks it. */
  boolean deleted(ResourceKey key);

  /** The listener must be quick. Returns what ends the subscription. */
  Runnable subscribe(Consumer<ResourceKey> listener);
}
