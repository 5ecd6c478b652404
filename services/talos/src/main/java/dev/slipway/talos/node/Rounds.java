package dev.slipway.talos.node;

import dev.slipway.model.ResourceKey;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.SplittableRandom;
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
  private final Clock clock;

  @Inject
  Rounds() {
    this(Runtime.getRuntime().availableProcessors(), Clock.systemUTC());
  }

  Rounds(int cores, Clock clock) {
    this.cores = cores;
    this.clock = clock;
  }

  /**
   * The time until a resource's next check, which is {@code shortest} in a small fleet. In a large
   * one each has its own place in a longer round, so those that changed together are checked apart.
   */
  public Duration until(ResourceKey next, Duration shortest) {
    tended.add(next);
    int room = RESOURCES_FOR_A_CORE * cores;
    if (tended.size() <= room) {
      return shortest;
    }
    long round = shortest.toMillis() * tended.size() / room;
    long place = new SplittableRandom(next.hashCode()).nextLong(round);
    return Duration.ofMillis(round - Math.floorMod(clock.millis() - place, round));
  }

  public void forget(ResourceKey key) {
    tended.remove(key);
  }
}
