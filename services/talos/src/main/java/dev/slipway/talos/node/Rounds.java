package dev.slipway.talos.node;

import dev.slipway.model.ResourceKey;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The pace of the routine checks of what is well. Each reads Secrets and calls a node, so a large
 * fleet's are spread out, or they would leave no time for changes.
 */
@Singleton
public class Rounds {
  private static final int RESOURCES_FOR_A_CORE = 250;

  private final Set<ResourceKey> tended = ConcurrentHashMap.newKeySet();
  private final int cores;

  @Inject
  Rounds() {
    this(Runtime.getRuntime().availableProcessors());
  }

  Rounds(int cores) {
    this.cores = cores;
  }

  /** The time until a resource's next check, which is {@code shortest} in a small fleet. */
  public Duration until(ResourceKey next, Duration shortest) {
    tended.add(next);
    int room = RESOURCES_FOR_A_CORE * cores;
    return shortest.multipliedBy(Math.max(room, tended.size())).dividedBy(room);
  }

  public void forget(ResourceKey key) {
    tended.remove(key);
  }
}
