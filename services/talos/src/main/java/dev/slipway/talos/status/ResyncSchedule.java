package dev.slipway.talos.status;

import dev.slipway.model.ResourceKey;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Schedules the periodic checks of healthy resources. Each check reads Secrets and calls a node, so
 * in a large fleet they are spread out to leave time for changes.
 */
@Singleton
public class ResyncSchedule {
  private static final int RESOURCES_FOR_A_CORE = 250;

  private final Set<ResourceKey> known = ConcurrentHashMap.newKeySet();
  private final int cores;
  private final Clock clock;

  @Inject
  ResyncSchedule() {
    this(Runtime.getRuntime().availableProcessors(), Clock.systemUTC());
  }

  ResyncSchedule(int cores, Clock clock) {
    this.cores = cores;
    this.clock = clock;
  }

  /**
   * The time until a resource's next check, which is {@code shortest} in a small fleet. In a large
   * one each has its own place in a longer round, so those that changed together are checked apart.
   */
  public Duration until(ResourceKey next, Duration shortest) {
    known.add(next);
    int room = RESOURCES_FOR_A_CORE * cores;
    if (known.size() <= room) {
      return shortest;
    }
    long round = shortest.toMillis() * known.size() / room;
    long place = new SplittableRandom(next.hashCode()).nextLong(round);
    return Duration.ofMillis(round - Math.floorMod(clock.millis() - place, round));
  }

  public void forget(ResourceKey key) {
    known.remove(key);
  }
}
